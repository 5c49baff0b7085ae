# What does it cost to be sure of the wrong rate? Rows are the truth, and columns the belief.
title: The cost of a confident wrong prior
horizon: 2000
runs: 1000
environment: {type: bernoulli, arms: 10, prior: {strength: 100}}
agents:
  - {name: confident, type: thompson, prior: {strength: 100}}
  - {name: uniform, type: thompson}
sweep:
  environment.prior.mean: [0.02, 0.05, 0.1, 0.2, 0.4]
  agents.confident.prior.mean: [0.02, 0.05, 0.1, 0.2, 0.4]
