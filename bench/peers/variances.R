# designs/variances.yaml. A run has a twentieth of its replications.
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

peer("solve", "SimSolve", function(input) function() {
  SimSolve(createDesign(n1 = 30, sd1 = 1, effect = NA), c(0, 1), 0.6, generate,
           function(condition, dat, fixed_objects) t.test(y ~ group, dat)$p.value,
           function(condition, results, fixed_objects) EDR(results), integer = FALSE, save = FALSE, verbose = FALSE)
})

# Each part keeps an estimate, its error, its interval and a p-value for both tests. Their values don't matter here.
peer("merge", "SimCollect", function(input) {
  kept <- function(condition, dat, fixed_objects) setNames(rnorm(10), letters[1:10])
  parts <- replicate(4, tempfile(fileext = ".rds"))
  for (part in parts) {
    saveRDS(runSimulation(conditions, 2500, function(condition, fixed_objects) 0, kept, summarise, verbose = FALSE, save = FALSE), part)
  }
  function() capture.output(SimCollect(files = parts, filename = tempfile(fileext = ".rds")))
})
