# Do the named priors differ? Low, spread and high true rates.
title: The named priors
horizon: 1000
runs: 4000
environment: {type: bernoulli, arms: 10}
agents:
  - {name: uniform, type: thompson, prior: uniform}
  - {name: jeffreys, type: thompson, prior: jeffreys}
  - {name: laplace, type: thompson, prior: laplace}
sweep:
  environment.prior: [[1, 20], uniform, [20, 1]]
