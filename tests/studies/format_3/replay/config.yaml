horizon: 20
runs: 8
seed: 0
feedback: {delay: 0, pending: hidden, batch: 1, draw: step}
confidence: 0.95
environment:
  type: replay
  best: highest
  file: ../log.csv
  where: []
  header: true
  encoding: utf-8
  arm: ad
  reward: click
  wide: false
agents:
- {type: uniform, name: uniform, initial_pulls: 0, prior: uniform}
- {type: thompson, name: thompson, initial_pulls: 0, prior: uniform, reshape: 1.0, optimistic: false,
  discount: 1.0, sampler: lazy}
