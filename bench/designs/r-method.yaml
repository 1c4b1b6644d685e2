seed: 111
replications: 10000
generate:
  kind: variables
  rows: 40
  variables:
    y: normal(0, 1)
  truth: {mean: 0}
analyse:
  mean: {kind: command, command: [Rscript, own.R]}
