horizon: 20
runs: 8
seed: 0
feedback:
  delay: {mean: 3.0}
  pending: weighted
  deadline: 4
  batch: 1
  draw: step
confidence: 0.95
environment:
  type: bernoulli
  best: highest
  slots: 1
  cascade: false
  turnover: 0.0
  means: [0.3, 0.6]
agents:
- {type: thompson, name: thompson, initial_pulls: 0, prior: uniform, reshape: 1.0, optimistic: false,
  discount: 1.0, sampler: lazy}
- {type: greedy, name: greedy, initial_pulls: 0, prior: uniform, estimate: mean}
