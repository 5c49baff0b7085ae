horizon: 10
tasks: 3
runs: 8
seed: 0
feedback: {delay: 0, batch: 1, draw: step}
confidence: 0.95
environment:
  type: bernoulli
  best: highest
  arms: 2
  prior:
    mixture:
    - [1.0, 4.0]
    - [4.0, 1.0]
    shared: tasks
agents:
- {type: thompson, name: thompson, initial_pulls: 0, prior: environment, reshape: 1.0, optimistic: false,
  discount: 1.0, sampler: lazy}
- {type: greedy, name: greedy, initial_pulls: 0, prior: uniform, estimate: mean}
