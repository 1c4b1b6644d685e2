name: starter
description: How often is a true change found, by sum scores and by IRT?

# The seed fixes every random draw. More replications make smaller Monte Carlo errors.
seed: 1
replications: 100

# Factors are fully crossed. Each is a list, or a range such as {from: 0, to: 1, by: 0.25}.
factors:
  test_length: [5, 10, 20]
  delta: [0, -0.5, -1, -1.5]

# One generator makes each data set, and $name stands for a factor's level.
# `deltasim list` shows the kinds, and `deltasim explain responses` this one's settings.
generate:
  kind: responses
  persons: 1000
  theta: normal(0, 1)          # each person's trait at the first occasion
  change: $delta               # and what is added to it at the second
  items:                       # drawn afresh in each replication; or {bank: FILE}
    model: graded
    count: $test_length
    slope: uniform(1, 2.5)
    location: normal(0, 0.7)
    offsets: [-1, -0.3, 0.3, 1]

# Every method sees the same data sets. The names are yours.
analyse:
  CTT:
    kind: classical-change
    population: normal(0, 1)
  EAP:
    kind: irt-change
    estimator: eap

# Leave this out for every measure that applies.
summarise: [bias, rmsd, type1, power]
