seed: 103
replications: 2
factors:
  input:
    1,000 tests, 12 items of 16: {bank: 16, length: 12}
    1,000 tests, 30 items of 1,000: {bank: 1000, length: 30}
generate:
  kind: responses
  persons: 1000
  items:
    model: gpcm
    count: $input.bank
    slope: uniform(0.8, 1.6)
    location: normal(0, 0.8)
    offsets: [-1.6, -0.6, 0.5, 1.7]
analyse:
  cat: {kind: cat, max_items: $input.length}
