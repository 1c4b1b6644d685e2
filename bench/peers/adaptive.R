# The posterior is kept on a grid, and the gpcm items are tabulated once. That is far quicker
# than calling mirt's fscores after each answer. The next item has the most information at the node nearest the EAP.
peer("cat", "base R on a grid", function(input) {
  items <- input$items
  x <- answers(input)
  d <- cbind(0, intercepts(items))
  k <- seq_len(ncol(d)) - 1
  steps <- if (nrow(items) > 16) 30 else 12
  grid <- seq(-6, 6, length.out = 121)
  function() {
    curves <- lapply(seq_len(nrow(d)), function(j) {
      odds <- exp(outer(items$a[j] * grid, k) + rep(d[j, ], each = length(grid)))
      odds / rowSums(odds)
    })
    information <- items$a^2 * t(vapply(curves, function(p) drop(p %*% k^2 - (p %*% k)^2), grid))
    apply(x, 1, function(all) {
      posterior <- dnorm(grid)
      given <- integer()
      theta <- 0
      for (step in seq_len(steps)) {
        best <- which.max(replace(information[, round(10 * theta) + 61], given, -1))
        given <- c(given, best)
        posterior <- posterior * curves[[best]][, all[best] + 1]
        theta <- sum(posterior * grid) / sum(posterior)
      }
      c(theta, sqrt(sum(posterior * (grid - theta)^2) / sum(posterior)))
    })
  }
})
