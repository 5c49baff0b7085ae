horizon: 24
runs: 12
seed: 0
feedback: {delay: 0, batch: 6, draw: step}
stop:
  superior: {margin: 0.0, prob: 0.9}
  futility: {margin: 0.0, prob: 0.8}
  control: placebo
  every: 1
  minimum: 0
  looks: [12, 24]
  final_look: false
confidence: 0.95
environment:
  type: bernoulli
  best: lowest
  names: [placebo, low, high]
  means: [0.5, 0.2, 0.6]
agents:
- {type: allocation, name: allocation, initial_pulls: 0, prior: uniform, rule: thompson, power: 1.0, floor: 0.1,
  split: random, burn_in: 0}
- {type: uniform, name: uniform, initial_pulls: 0, prior: uniform}
