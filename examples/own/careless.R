# Nobody changes, but a share of the people answer the retest at random.
generate <- function(n, careless) {
  items <- data.frame(item = paste0("q", 1:20), model = "2pl", a = 1.5, b1 = seq(-2, 2, length.out = 20))
  theta <- rnorm(n)
  chance <- plogis(outer(theta, items$b1, "-") * rep(items$a, each = n))
  retest <- chance
  retest[runif(n) < careless, ] <- 0.5
  answers <- matrix(rbinom(2 * length(chance), 1, rbind(chance, retest)), 2 * n, dimnames = list(NULL, items$item))
  list(
    data = data.frame(id = seq_len(n), occasion = rep(c("pre", "post"), each = n), answers),
    items = items,
    truth = list(theta = theta, change = 0)
  )
}
