# The posterior is kept on a grid, and the item tables are made once, which is far quicker than a call
# of fscores after each answer. The next item has the most information at the node nearest the EAP.
needs("mirt")

peer("cat", "mirt's curves, base R", function(input) {
  items <- input$items
  x <- answers(input)
  model <- known(items)
  length <- if (nrow(items) > 16) 30 else 12
  grid <- matrix(seq(-6, 6, length.out = 121))
  function() {
    bank <- lapply(seq_len(nrow(items)), extract.item, x = model)
    curves <- lapply(bank, probtrace, grid)
    information <- t(vapply(bank, iteminfo, grid[, 1], grid))
    apply(x, 1, function(all) {
      posterior <- dnorm(grid[, 1])
      given <- integer()
      theta <- 0
      for (step in seq_len(length)) {
        best <- which.max(replace(information[, round(10 * theta) + 61], given, -1))
        given <- c(given, best)
        posterior <- posterior * curves[[best]][, all[best] + 1]
        theta <- sum(posterior * grid) / sum(posterior)
      }
      c(theta, sqrt(sum(posterior * (grid - theta)^2) / sum(posterior)))
    })
  }
})
