needs("mirt")

peer("responses", "mirt simdata", function(input) {
  n <- nrow(input$data) / 2
  count <- nrow(input$items)
  function() {
    a <- runif(count, 0.8, 2.8)
    d <- -a * outer(rnorm(count, 0, 0.8), c(-0.9, 0.1, 0.8), "+")
    theta <- rnorm(n)
    simdata(a, d, itemtype = "graded", Theta = matrix(c(theta, theta + rnorm(n, -0.4, 0.5))))
  }
})

# Hands a function the known model and both occasions' answers.
twice <- function(work) function(input) {
  model <- known(input$items)
  pre <- answers(input, 1)
  post <- answers(input, 2)
  function() work(model, pre, post)
}

classical <- function(model, pre, post) {
  before <- rowSums(pre)
  alpha <- ncol(pre) / (ncol(pre) - 1) * (1 - sum(apply(pre, 2, var)) / var(before))
  z <- (rowSums(post) - before) / sqrt(2 * var(before) * (1 - alpha))
  sign(z) * (abs(z) > qnorm(0.975))
}

# Both occasions go through one call, since much of its cost is fixed.
irt <- function(model, pre, post, method = "EAP") {
  scores <- fscores(model, response.pattern = rbind(pre, post), method = method)
  first <- seq_len(nrow(pre))
  z <- (scores[-first, 1] - scores[first, 1]) / sqrt(scores[-first, 2]^2 + scores[first, 2]^2)
  sign(z) * (abs(z) > qnorm(0.975))
}

peer("classical-change", "base R", twice(classical))
peer("irt-change, EAP", "mirt fscores", twice(irt))
peer("irt-change, WML", "mirt fscores", twice(function(...) irt(..., "WLE")), people = 40)
peer("agreement", "mirt, base R", twice(function(...) table(classical(...), irt(...))))

peer("irt-change, calibrated", "mirt multipleGroup", rows = 10000, twice(function(model, pre, post) {
  fit <- multipleGroup(rbind(pre, post), 1, gl(2, nrow(pre)), itemtype = "graded",
                       invariance = c(colnames(pre), "free_means", "free_var"), verbose = FALSE)
  fscores(fit, full.scores.SE = TRUE)
}))

scores <- function(...) twice(function(model, pre, post) fscores(model, response.pattern = pre, ...))
peer("irt-score, ML", "mirt fscores", scores(method = "ML"), people = 100)
peer("irt-score, MAP", "mirt fscores", scores(method = "MAP"), people = 100)
peer("irt-score, MAP with a t prior", "mirt fscores", people = 100,
     scores(method = "MAP", custom_den = function(Theta, ...) dt(Theta, 5)))
peer("irt-score, sum score EAP", "mirt fscores", twice(function(model, pre, post) {
  table <- fscores(model, method = "EAPsum", full.scores = FALSE, verbose = FALSE)
  as.matrix(table[2:3])[rowSums(pre) + 1, ]
}))
