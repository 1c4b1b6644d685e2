needs("survey")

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
