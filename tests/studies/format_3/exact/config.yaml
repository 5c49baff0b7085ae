horizon: 8
runs: 1
method: exact
seed: 0
feedback: {delay: 0, pending: hidden, batch: 1, draw: step}
confidence: 0.95
environment:
  type: bernoulli
  best: highest
  slots: 1
  cascade: false
  turnover: 0.0
  means: [0.3, 0.6]
agents:
- {type: uniform, name: uniform, initial_pulls: 0, prior: uniform}
- {type: thompson, name: thompson, initial_pulls: 0, prior: uniform, reshape: 0.5, optimistic: false,
  discount: 1.0, sampler: lazy}
