horizon: 10
runs: 12
seed: 0
feedback: {delay: 0, batch: 1, draw: step}
confidence: 0.95
environment:
  type: bernoulli
  best: highest
  means: [0.3, 0.6]
agents:
- {type: epsilon_greedy, name: epsilon_greedy, initial_pulls: 0, prior: uniform, estimate: mean, epsilon: 0.05,
  decay: 0.0}
