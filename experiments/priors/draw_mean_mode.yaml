# Can a good or a hopeful prior stand in for sampling? The true rates come from Beta(2, 8).
title: Sampling against the mean and the mode
horizon: 5000
runs: 2000
environment: {type: bernoulli, arms: 10, prior: [2, 8]}
agents:
  - {name: draw, type: thompson}
  - {name: mean, type: greedy, estimate: mean}
  - {name: mode, type: greedy, estimate: mode}
sweep:
  agents.*.prior: [uniform, jeffreys, laplace, [2, 8], [5, 5]]
