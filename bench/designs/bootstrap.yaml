# The files are data sets of groups.yaml, which the bench writes first.
seed: 108
replications: 2
factors:
  input:
    60 rows, resampled: {file: groups-0-1/data.csv}
    100,000 rows, resampled: {file: groups-1-1/data.csv}
generate: {kind: file, file: $input.file, replace: true, answers: false}
analyse:
  t-test, one sample: {kind: t-test, formula: y ~ 1}
