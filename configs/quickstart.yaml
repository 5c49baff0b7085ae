# Does it pay to act on a draw from the posterior, rather than on its mean or its mode?
title: A draw, the mean or the mode?
horizon: 3000
runs: 1000
environment: {type: bernoulli, means: [0.3, 0.2, 0.15, 0.1, 0.05]}
agents:
  - {name: thompson, type: thompson, prior: uniform}
  - {name: greedy mean, type: greedy, estimate: mean}
  - {name: greedy mode, type: greedy, estimate: mode}
