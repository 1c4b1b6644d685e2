# Times Student's and Welch's tests with unequal variances in SimDesign, with t.test and a formula.
# Prints case,cpu_seconds_per_call for one data set, both tests included.
suppressPackageStartupMessages(library(SimDesign))
conditions <- createDesign(n1 = c(10, 30), sd1 = c(1, 4), effect = c(0, 1))
generate <- function(condition, fixed_objects) {
  group <- seq_len(condition$n1 + 30) > condition$n1
  data.frame(group, y = rnorm(length(group), condition$effect * group, ifelse(group, 1, condition$sd1)))
}
analyse <- function(condition, dat, fixed_objects) {
  unlist(lapply(c(student = TRUE, welch = FALSE), function(equal) {
    test <- t.test(y ~ group, dat, var.equal = equal)
    c(error = unname(diff(test$estimate)) - condition$effect, flagged = test$p.value < 0.05,
      covered = -test$conf.int[2] <= condition$effect && condition$effect <= -test$conf.int[1])
  }))
}
summarise <- function(condition, results, fixed_objects) colMeans(results)
replications <- 1000
used <- system.time(runSimulation(conditions, replications, generate, analyse, summarise, verbose = FALSE, save = FALSE))
cat(sprintf("unequal-variances with SimDesign,%.3g\n", (used[["user.self"]] + used[["sys.self"]]) / (replications * nrow(conditions))))
