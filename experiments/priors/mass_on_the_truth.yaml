# What does it cost to doubt the true model?
#
# Two candidate models swap the two arms, and the first is true, in the spirit of Liu and Li (2016).
# Regret is 52 if the true one has a weight of 0.0001, 28 at 0.01, and 7 at 0.5.
title: Regret against the prior mass on the true model
horizon: 2000
runs: 2000
environment: {type: bernoulli, means: [0.55, 0.45]}
agents:
  - name: thompson
    type: thompson
    prior:
      mixture:
        - {per_arm: [[5.5e8, 4.5e8], [4.5e8, 5.5e8]]}
        - {per_arm: [[4.5e8, 5.5e8], [5.5e8, 4.5e8]]}
      shared: arms
sweep:
  agents.thompson.prior.weights:
    0.0001: [0.0001, 0.9999]
    0.001: [0.001, 0.999]
    0.01: [0.01, 0.99]
    0.1: [0.1, 0.9]
    0.5: [0.5, 0.5]
    0.9: [0.9, 0.1]
    0.99: [0.99, 0.01]
