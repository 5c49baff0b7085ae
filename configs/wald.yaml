# How often does a Wald test err after a bandit? Run this with --plugin configs/wald.py.
title: False positives of a Wald test after a bandit
horizon: 785
runs: 10000
environment: {type: bernoulli, means: [0.5, 0.5]}
agents:
  - thompson
  - tempered
  - {type: uniform, reference: true}
measure: rejection_rate
sweep:
  environment.means: {rare: [0.1, 0.1], even: [0.5, 0.5]}
tune:
  search: {agents.tempered.weight: {low: 0.01, high: 1, scale: log}}
  target: 0.07
figures: {width: 3.25, font: serif, titles: false, labels: {environment.means: rates}}
