horizon: 60
runs: 8
seed: 0
feedback: {delay: 0, batch: 1, draw: step}
stop: {prob_best: 0.9, every: 10, minimum: 0}
confidence: 0.95
environment:
  type: bernoulli
  means: [0.5, 0.3]
agents:
- {type: thompson, name: thompson, initial_pulls: 0, prior: uniform, reshape: 1.0, optimistic: false,
  discount: 1.0, sampler: lazy}
- {type: greedy, name: greedy, initial_pulls: 0, prior: uniform, estimate: mean}
