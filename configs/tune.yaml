# Which mean and strength of prior give the least regret on ten ads?
title: Tuning a prior for ten ads
units: {reward: clicks, step: visitors}
horizon: 1000
runs: 5000
environment: {type: bernoulli, arms: 10, prior: [2, 8]}
agents:
  - {name: thompson, type: thompson, prior: uniform}
  - {name: true prior, type: thompson, prior: environment}
tune:
  search:
    agents.thompson.prior.mean: {low: 0.01, high: 0.8}
    agents.thompson.prior.strength: {low: 0.5, high: 200}
