seed: 110
replications: 10000
factors:
  n1: [10, 30]
  sd1: [1, 4]
  effect: [0, 1]
generate:
  kind: variables
  rows: $n1 + 30
  variables:
    group: row > $n1
    y: normal($effect * group, if(group, 1, $sd1))
  truth: {difference: $effect}
analyse:
  Student: {kind: t-test, formula: y ~ group, equal_variances: true}
  Welch: {kind: t-test, formula: y ~ group}
summarise: [bias, coverage, type1, power]
