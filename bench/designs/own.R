# Next to no work of their own, so that what is timed is the exchange with R.
generate <- function(n) list(data = list2DF(list(y = rnorm(n))), truth = list(mean = 0))
analyse <- function(data) list(estimand = "mean", estimate = mean(data$y))
