# Draws 5,000 people's answers to tests of 5, 10 and 20 graded items, and finds the EAP of each distinct pattern.
needs("mirt")

peer("EAP", "mirt", function(input) function() for (count in c(5, 10, 20)) {
  items <- data.frame(item = paste0("i", seq_len(count)), model = "graded", a = runif(count, 1.5, 2.5))
  items[paste0("b", 1:4)] <- outer(runif(count, 0, 1.25), c(-1, -0.5, 0.5, 1), "+")
  x <- simdata(items$a, intercepts(items), itemtype = "graded", Theta = matrix(0.5, 5000))
  number <- drop(x %*% 5^(seq_len(count) - 1))
  distinct <- !duplicated(number)
  fscores(known(items), response.pattern = x[distinct, ])[match(number, number[distinct]), ]
})
