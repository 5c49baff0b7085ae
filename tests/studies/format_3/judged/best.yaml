horizon: 10
runs: 12
measure: right_choice_rate
seed: 0
feedback: {delay: 0, batch: 1, draw: step}
confidence: 0.95
environment:
  type: table
  best: highest
  file: ../many_tests.csv
  where: []
  encoding: utf-8
  wide: false
  successes: clicks
  trials: views
  group: test
  truth: posterior
agents:
- {type: uniform, name: uniform, initial_pulls: 0, prior: uniform}
- {type: epsilon_greedy, name: epsilon_greedy, initial_pulls: 0, prior: uniform, estimate: mean, epsilon: 0.8929,
  decay: 0.0}
sweep:
  horizon: [10, 20]
