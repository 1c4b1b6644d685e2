needs("survey")

# The model of docs/proxy.md, at one wave. The proxies' intercept gives the default share, and is not solved for.
peer("proxy-survey", "base R", function(input) {
  n <- nrow(input$data)
  validated <- sum(input$data$validation)
  function() {
    cluster <- ((seq_len(n) - 1) * 80) %/% n
    age <- pmin(104, 70 + floor(rgamma(n, 1.8, scale = 5)))
    male <- runif(n) < 0.4
    black <- runif(n) < 0.13
    weight <- 3000 * rlnorm(n, 0, 0.35) * (1 - 0.45 * black)
    t <- -0.06 * (age - 78) - 0.4 * black - 0.1 * male + rnorm(80, 0, 0.15)[cluster + 1] + rnorm(n, 0, 0.85)
    d <- runif(n) < plogis(-3.9 - 2.8 * t)
    memory <- rnorm(n, 0.95 * t - 0.3 * d, 0.3)
    proxy <- runif(n) < plogis(-3.28 + 2.5 * d - 0.5 * t)

    immediate <- delayed <- tics <- iqcode <- proxy_memory <- rep(NA, n)
    i <- which(!proxy)
    immediate[i] <- rbinom(length(i), 10, plogis(-0.1 + 0.7 * t[i] - 0.2 * d[i]))
    delayed[i] <- rbinom(length(i), immediate[i], plogis(1 + 0.7 * t[i] - 0.5 * d[i]))
    tics[i] <- rbinom(length(i), 13, plogis(1.8 + 0.6 * t[i] - 0.3 * d[i]))
    i <- which(proxy)
    iqcode[i] <- pmin(5, pmax(1, round(16 * rnorm(length(i), 3.15 - 0.15 * t[i] + 0.5 * d[i], 0.45)) / 16))
    proxy_memory[i] <- pmin(5, pmax(1, round(rnorm(length(i), 3 - 0.35 * t[i] + 0.6 * d[i], 0.9))))

    chance <- c(0.14, 0.4, 0.6)[1 + proxy + (proxy | immediate + delayed <= 5)]
    chance <- pmin(1, chance * validated / sum(chance))
    validation <- diff(floor(cumsum(c(runif(1), chance)))) > 0
    chosen <- function(x) replace(x, !validation, NA)
    data.frame(id = seq_len(n), stratum = cluster %/% 2 + 1, psu = cluster %% 2 + 1, weight, wave = 1, years = 0, age, male, black,
               proxy, immediate, delayed, tics, iqcode, proxy_memory, validation,
               validation_weight = chosen(weight / chance), dementia = chosen(d), memory = chosen(memory))
  }
})

# The calibration is fitted again in each replicate, so that the prevalence's error carries its uncertainty.
peer("proxy-calibration", "survey withReplicates", function(input) {
  d <- input$data
  validated <- !is.na(d$dementia)
  d[is.na(d)] <- 0
  design <- as.svrepdesign(svydesign(~psu, strata = ~stratum, weights = ~weight, nest = TRUE, data = d), "JKn")
  function() {
    x <- model.matrix(~ proxy + immediate + delayed + tics + iqcode + proxy_memory + age + male, d)
    subsample <- x[validated, ]
    withReplicates(design, function(w, data) {
      weights <- (w / d$weight * d$validation_weight)[validated]
      fit <- glm.fit(subsample, d$dementia[validated], weights / mean(weights), family = quasibinomial())
      weighted.mean(plogis(x %*% fit$coefficients), w)
    })
  }
})
