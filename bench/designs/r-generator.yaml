seed: 112
replications: 10000
generate: {kind: command, command: [Rscript, own.R], settings: {n: 40}}
analyse:
  t: {kind: t-test, formula: y ~ 1}
