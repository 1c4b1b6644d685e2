name: mirt-eap
description: mirt's EAP beside deltasim's, on the same answers.
seed: 1
replications: 5

factors:
  theta: [-2, 0, 1.5]

generate:
  kind: responses
  persons: 200
  theta: $theta
  items:
    model: graded
    count: 10
    slope: uniform(1.5, 2.5)
    location: normal(0, 0.5)
    offsets: [-1, -0.3, 0.3, 1]

analyse:
  deltasim:
    kind: irt-score
    estimator: eap
  mirt:
    kind: command
    command: [Rscript, eap.R]

summarise: [bias, mean_se]
