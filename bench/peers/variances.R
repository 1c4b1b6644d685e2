# designs/variances.yaml, with a twentieth of its replications.
needs("SimDesign")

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

peer("run", "SimDesign", scale = 20, function(input) function() {
  runSimulation(conditions, 500, generate, analyse, summarise, verbose = FALSE, save = FALSE)
})
