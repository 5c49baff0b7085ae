# Which plan earns most, when the cheapest sells most? The rates are made up.
title: Which price earns most?
horizon: 10000
runs: 1000
environment:
  type: bernoulli
  means: [0.06, 0.04, 0.01]
  prices: [9, 19, 49]
agents:
  - {name: even split, type: uniform}
  - {name: thompson, type: thompson, prior: [1, 30]}
  - {name: kl-ucb on revenue, type: kl_ucb}
