# Yuen's (1974) test of two trimmed means.
analyse <- function(data, trim) {
  groups <- split(data$y, data$group)
  kept <- lengths(groups) - 2 * floor(trim * lengths(groups))
  squares <- vapply(groups, function(y) {
    y <- sort(y)
    cut <- floor(trim * length(y))
    winsorised <- pmin(pmax(y, y[cut + 1]), y[length(y) - cut])
    sum((winsorised - mean(winsorised))^2)
  }, 0)
  v <- squares / (kept * (kept - 1))
  data.frame(
    estimand = "difference",
    estimate = diff(vapply(groups, mean, 0, trim = trim)),
    se = sqrt(sum(v)),
    df = sum(v)^2 / sum(v^2 / (kept - 1))
  )
}
