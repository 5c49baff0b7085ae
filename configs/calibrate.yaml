# Which threshold holds false winners to 5% when the three arms are equal?
title: Calibrating a three-arm trial
units: {reward: recoveries, step: patients}
horizon: 600
runs: 10000
environment: {type: bernoulli, names: [usual, low dose, high dose], means: [0.3, 0.3, 0.3]}
feedback: {batch: 100}
stop: {prob_best: 0.95, looks: [200, 400, 600]}
agents:
  - {name: adaptive, type: allocation, power: 0.5, floor: 0.1}
tune:
  search:
    stop.prob_best: {low: 0.8, high: 0.999}
  measure: false_winner_rate
  target: 0.05
