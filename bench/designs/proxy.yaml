seed: 107
replications: 2
factors:
  input:
    2,000 people, 600 validated: {persons: 2000, validated: 600}
    40,000 people, 5,000 validated: {persons: 40000, validated: 5000}
generate:
  kind: proxy-survey
  persons: $input.persons
  validation_size: $input.validated
  strata: 40
analyse:
  proxy-calibration:
    kind: proxy-calibration
    formula: dementia ~ proxy + immediate + delayed + tics + iqcode + proxy_memory + age + male
    direct_scores: [immediate, delayed, tics]
    proxy_scores: [iqcode, proxy_memory]
    validation_weights: validation_weight
    mean_errors: jackknife
