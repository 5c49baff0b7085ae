# Which threshold and size give 5% false winners among equal arms, and 80% power if one is better?
title: Sizing a four-arm trial
units: {reward: recoveries, step: patients}
horizon: 1200
runs: 20000
environment: {type: bernoulli, names: [control, A, B, C]}
stop: {control: control, superior: {prob: 0.99}, looks: {count: 4}}
agents: [{name: equal shares, type: uniform}]
sweep:
  environment.means:
    none better: [0.3, 0.3, 0.3, 0.3]
    one better: [0.3, 0.3, 0.3, 0.4]
tune:
  search:
    stop.superior.prob: {low: 0.9, high: 0.9995}
    horizon: {low: 600, high: 4000}
  targets:
    - {scenario: none better, measure: false_winner_rate, value: 0.05}
    - {scenario: one better, measure: power, value: 0.8}
