seed: 106
replications: 2
factors:
  input:
    210 people, 4 visits: {persons: 210, jitter: 0}
    4,000 people, own times: {persons: 4000, jitter: 0.5}
    100,000 people, own times: {persons: 100000, jitter: 0.5}
generate:
  kind: trajectories
  persons: $input.persons
  times: [0, 3, 6, 12]
  jitter: $input.jitter
  knots: [3]
  outcomes:
    pain: {mean: [42, 11, 0.4], sd: [16, 5, 1.2], error_sd: 9}
    mobility: {mean: [40, 8, 0.6], sd: [15, 4, 1.3], error_sd: 8}
  correlation: [-0.4, 0, -0.2]
  outcome_correlation: 0.6
  error_correlation: 0.3
  dropout: 0.07
analyse:
  responder, observed: &observed {kind: responder, criterion: mid, scores: observed, outcome: pain, better: higher, at: 3, window: 0.6}
  responder, model: &model {<<: *observed, scores: model, knots: [3]}
  responder, two outcomes: {<<: *model, criterion: omeract-oarsi, outcome: [pain, mobility], floor: -100, ceiling: 250}
  mixed-model: {kind: mixed-model, formula: pain ~ s1 + s2 + (s1 + s2 | id), test: z}
