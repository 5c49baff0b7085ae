# Does an adaptive trial keep its error rate under a trend?
#
# No: its false winners go from 5% to nearly half, unless it is `stratified`. Each threshold was
# calibrated on equal, steady arms, as in calibrate.yaml. The rates are made up.
title: A three-arm trial
units: {reward: recoveries, step: patients}
horizon: 600
runs: 10000
seed: 1
environment: {type: abrupt, names: [usual, low dose, high dose], changes: [200, 400]}
feedback: {batch: 100}
agents:
  - name: adaptive
    type: allocation
    power: 0.5
    floor: 0.1
    stop: {prob_best: 0.9414, looks: [200, 400, 600]}
  - name: stratified
    type: allocation
    power: 0.5
    floor: 0.1
    stop: {prob_best: 0.9461, looks: [200, 400, 600], stratified: true}
  - name: equal
    type: allocation
    rule: equal
    stop: {prob_best: 0.9527, looks: [200, 400, 600]}
sweep:
  environment.means:
    none better: [[0.3, 0.3, 0.3], [0.3, 0.3, 0.3], [0.3, 0.3, 0.3]]
    one better: [[0.3, 0.3, 0.4], [0.3, 0.3, 0.4], [0.3, 0.3, 0.4]]
    all rising: [[0.1, 0.1, 0.1], [0.3, 0.3, 0.3], [0.5, 0.5, 0.5]]
