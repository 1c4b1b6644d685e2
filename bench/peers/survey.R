# The design and its replicate weights are built beforehand.
needs("survey")

fit <- function(response, family, jackknife) function(input) {
  design <- svydesign(~cluster, strata = ~stratum, weights = ~weight, data = input$data)
  if (jackknife) design <- as.svrepdesign(design, "JKn")
  formula <- reformulate("male * (age + recall) + income", response)
  function() svyglm(formula, design, family = family)
}
peer("regression, survey linear", "svyglm", fit("y", gaussian(), FALSE))
peer("regression, survey logistic", "svyglm", fit("event", quasibinomial(), FALSE))
peer("regression, linear jackknife", "svyglm", fit("y", gaussian(), TRUE))
peer("regression, logistic jackknife", "svyglm", fit("event", quasibinomial(), TRUE))
