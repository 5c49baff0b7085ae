horizon: 20
runs: 8
seed: 0
feedback: {delay: 0, pending: hidden, batch: 1, draw: step}
stop: {prob_best: 0.9, every: 5, minimum: 0, final_look: false}
confidence: 0.95
environment:
  type: table
  best: highest
  slots: 1
  cascade: false
  file: ../rates.csv
  where: []
  header: true
  encoding: utf-8
  wide: false
  successes: clicks
  trials: views
  cumulative: false
  truth: posterior
  warm_start: true
agents:
- {type: uniform, name: uniform, initial_pulls: 0, prior: uniform}
- {type: thompson, name: thompson, initial_pulls: 0, prior: uniform, reshape: 0.5, optimistic: false,
  discount: 1.0, sampler: lazy}
