horizon: 20
tasks: 2
runs: 8
seed: 0
feedback: {delay: 0, pending: hidden, batch: 1, draw: step}
confidence: 0.95
environment: {type: bernoulli, best: highest, slots: 1, cascade: false, arms: 3, turnover: 0.1}
agents:
- {type: thompson, name: thompson, initial_pulls: 0, prior: uniform, reshape: 1.0, optimistic: false,
  discount: 1.0, sampler: lazy}
- {type: explore_then_commit, name: explore_then_commit, initial_pulls: 0, prior: uniform, estimate: mean,
  pulls: 2}
