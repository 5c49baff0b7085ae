horizon: 10
runs: 1
method: exact
seed: 0
feedback: {delay: 0, batch: 1, draw: step}
confidence: 0.95
environment:
  type: bernoulli
  best: highest
  means: [0.3, 0.6]
agents:
- {type: thompson, name: thompson, initial_pulls: 0, prior: uniform, reshape: 1.0, optimistic: false,
  discount: 1.0, sampler: lazy}
- {type: ucb1, name: ucb1, initial_pulls: 0, form: hoeffding}
- type: uniform
  name: uniform
  initial_pulls: 0
  stop: {prob_best: 0.8, every: 2, minimum: 0, final_look: false}
  prior: uniform
