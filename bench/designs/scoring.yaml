# The files of score and calibrate.
seed: 109
replications: 1
factors:
  input:
    small: {persons: 500, items: 7}
    large: {persons: 100000, items: 20}
    medium: {persons: 10000, items: 20}
generate:
  kind: responses
  persons: $input.persons
  items:
    model: graded
    count: $input.items
    slope: uniform(1, 2.5)
    location: uniform(-1, 1)
    offsets: [-1.2, -0.4, 0.4, 1.2]
analyse:
  EAP: {kind: irt-score}
