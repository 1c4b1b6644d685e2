name: batch-means
description: Intervals for the mean of a series whose neighbours are correlated.
seed: 1
replications: 10000

factors:
  rho: [0, 0.8]

generate:
  kind: autoregressive
  length: 400
  rho: $rho

analyse:
  independent:
    kind: batch-means
    batches: 400
  batched:
    kind: batch-means
    batches: 5

summarise: [coverage, missed_low]
