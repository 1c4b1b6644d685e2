needs("lme4", "nlme")

peer("trajectories", "MASS mvrnorm, base R", function(input) {
  n <- length(unique(input$data$id))
  jitter <- if (all(input$data$time %in% c(0, 3, 6, 12))) 0 else 0.5
  within <- matrix(c(1, -0.4, 0, -0.4, 1, -0.2, 0, -0.2, 1), 3)
  covariance <- kronecker(matrix(c(1, 0.6, 0.6, 1), 2), within) * tcrossprod(c(16, 5, 1.2, 15, 4, 1.3))
  function() {
    effects <- MASS::mvrnorm(n, c(42, 11, 0.4, 40, 8, 0.6), covariance)
    visits <- pmin(1 + rgeom(n, 0.07), 4)
    id <- rep(seq_len(n), visits)
    time <- c(0, 3, 6, 12)[sequence(visits)]
    time <- time + (time > 0) * runif(length(id), -jitter, jitter)
    x <- cbind(1, s1 = pmin(time, 3), s2 = pmax(time - 3, 0))
    errors <- MASS::mvrnorm(length(id), c(0, 0), matrix(c(81, 21.6, 21.6, 64), 2))
    data.frame(id, time, x[, -1], pain = rowSums(x * effects[id, 1:3]) + errors[, 1],
               mobility = rowSums(x * effects[id, 4:6]) + errors[, 2])
  }
})

peer("responder, observed", "base R", function(input) function() {
  d <- input$data[!is.na(input$data$pain), c("id", "time", "pain")]
  first <- d$time == 0
  later <- abs(d$time - 3) <= 0.6
  baseline <- d$pain[first][match(d$id[later], d$id[first])]
  responded <- d$pain[later] - baseline >= 0.5 * sd(baseline)
  prop.test(sum(responded), length(responded), correct = FALSE)
})

spline <- function(input) lmer(pain ~ s1 + s2 + (s1 + s2 | id), input$data)
peer("mixed-model", "lme4", function(input) function() vcov(spline(input)), rows = 20000)
peer("responder, model", "lme4", function(input) function() ranef(spline(input), condVar = FALSE), rows = 20000)

# nlme takes the outcomes stacked, with an error variance for each and a correlation between a visit's two errors.
peer("responder, two outcomes", "nlme", rows = 1000, function(input) {
  visits <- input$data[c("id", "time", "s1", "s2")]
  stacked <- rbind(data.frame(visits, which = 1L, score = input$data$pain),
                   data.frame(visits, which = 2L, score = input$data$mobility))
  stacked$outcome <- factor(stacked$which)
  stacked <- na.omit(stacked[order(stacked$id, stacked$time, stacked$which), ])
  function() ranef(lme(
    score ~ 0 + outcome + outcome:s1 + outcome:s2, stacked,
    random = ~ 0 + outcome + outcome:s1 + outcome:s2 | id,
    weights = varIdent(form = ~ 1 | outcome),
    correlation = corSymm(form = ~ which | id / time),
    control = lmeControl(maxIter = 500, msMaxIter = 500, msMaxEval = 2000, returnObject = TRUE)
  ))
})
