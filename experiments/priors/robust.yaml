# What does a vague component cost, and what does it save?
#
# History says that rates are near 3%. With a vague component, regret goes from 24.9 to 25.1 if
# history is right, and from 168 to 44 if it is wrong.
title: What a vague component costs, and what it saves
horizon: 5000
runs: 1000
environment: {type: bernoulli, arms: 5}
agents:
  - {name: history, type: thompson, prior: [3, 97]}
  - {name: robust, type: thompson, prior: {mixture: [[3, 97], uniform], weights: [0.8, 0.2]}}
  - {name: vague, type: thompson, prior: uniform}
sweep:
  environment.prior: {history is right: [3, 97], history is wrong: [2, 8]}
