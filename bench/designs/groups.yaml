seed: 104
replications: 2
factors:
  input:
    60 rows: {rows: 60}
    100,000 rows: {rows: 100000}
generate:
  kind: variables
  rows: $input.rows
  variables:
    arm: bernoulli(0.5)
    site: binomial(3, 0.5)
    age: normal(50, 9)
    dose: gamma(2, 1)
    y: normal(0.4 * arm + 0.02 * age, 1 + arm)
    event: bernoulli(plogis(0.5 * arm + 0.2 * dose - 0.6))
analyse:
  t-test: {kind: t-test, formula: y ~ arm}
  anova: {kind: anova, formula: y ~ site, test: welch}
  regression, linear: {kind: regression, formula: y ~ arm * age + dose}
  regression, logistic: {kind: regression, family: logistic, formula: event ~ arm + age + dose}
