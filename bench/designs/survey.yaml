seed: 105
replications: 2
factors:
  input:
    800 rows, 100 clusters: {clusters: 100, size: 8}
    18,000 rows, 60 clusters: {clusters: 60, size: 300}
generate:
  kind: variables
  clusters:
    count: $input.clusters
    size: $input.size
    variables:
      stratum: ceiling(cluster / 2)
      u: normal(0, 0.3)
  variables:
    weight: lognormal(0, 0.4)
    male: bernoulli(0.45)
    age: normal(0, 8)
    recall: binomial(10, 0.5)
    income: lognormal(0, 0.5)
    y: normal(u + 0.2 * recall - 0.03 * age, 1)
    event: bernoulli(plogis(u + 0.05 * age - 0.3 * recall + 0.5))
  latent: [u]
  survey: {strata: stratum, clusters: cluster, weights: weight}
analyse:
  regression, survey linear: &linear {kind: regression, formula: y ~ male * (age + recall) + income}
  regression, survey logistic: &logistic {kind: regression, family: logistic, formula: event ~ male * (age + recall) + income}
  regression, linear jackknife: {<<: *linear, standard_errors: jackknife}
  regression, logistic jackknife: {<<: *logistic, standard_errors: jackknife}
