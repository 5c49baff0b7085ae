horizon: 12
runs: 5000
until: settled
seed: 0
feedback: {delay: 0, batch: 1, draw: step}
confidence: 0.95
environment:
  type: bernoulli
  best: highest
  means: [0.1, 0.9]
agents:
- {type: thompson, name: thompson, initial_pulls: 0, prior: uniform, reshape: 1.0, optimistic: false,
  discount: 1.0, sampler: lazy}
- {type: uniform, name: uniform, initial_pulls: 0, prior: uniform}
