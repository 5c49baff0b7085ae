title: Format 2
horizon: 30
runs: 25
seed: 0
feedback: {delay: 0, batch: 1, draw: step}
stop: {prob_best: 0.6, every: 1, minimum: 0, final_look: false}
confidence: 0.95
environment:
  type: bernoulli
  best: highest
  means: [0.8, 0.2, 0.2, 0.2, 0.2, 0.2, 0.2, 0.2]
agents:
- {type: uniform, name: uniform, initial_pulls: 0, prior: uniform}
- {type: ucb1, name: ucb1, initial_pulls: 0, form: hoeffding}
sweep:
  agents.uniform.prior:
  - uniform
  - [1.0, 3.0]
