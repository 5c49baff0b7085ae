# How much does the prior's mean matter, at each strength? The truth has mean 0.2 and strength 10.
title: Strength against mean
horizon: 1000
runs: 1000
environment: {type: bernoulli, arms: 10, prior: {mean: 0.2, strength: 10}}
agents: [thompson]
sweep:
  agents.thompson.prior.strength: [1, 2, 5, 10, 20, 50, 100, 200, 500, 1000]
  agents.thompson.prior.mean: [0.02, 0.05, 0.1, 0.15, 0.2, 0.3, 0.4, 0.5, 0.7, 0.9]
