seed: 102
replications: 2
factors:
  input:
    400 people, 6 items: {persons: 400, items: 6}
    4,000 people, 15 items: {persons: 4000, items: 15}
generate:
  kind: responses
  persons: $input.persons
  change: normal(-0.3, 0.7)
  items:
    model: gpcm
    count: $input.items
    slope: uniform(0.7, 1.8)
    location: normal(0, 0.6)
    offsets: [-0.6, 0.6]
analyse:
  calibration: {kind: calibration, standard_errors: false}
  calibration, with errors: {kind: calibration}
  invariance: {kind: invariance, standard_errors: false, items: {freed: none}}
