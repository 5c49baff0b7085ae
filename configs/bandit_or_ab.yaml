# A bandit or an A/B test? Each tests for two weeks, and then keeps the winner, or else the control,
# for six more. The rates are made up.
title: A bandit or an A/B test?
units: {reward: sales, step: visitors}
horizon: 112000
runs: 10000
feedback: {batch: 2000}  # a day's visitors
agents:
  - name: A/B test
    type: allocation
    rule: equal
    stop: {control: 0, superior: {prob: 0.9804}, looks: [28000]}
  - name: bandit
    type: allocation
    floor: [0.25, 0.05, 0.05, 0.05]
    stop: {control: 0, superior: {prob: 0.974}, looks: [28000], stratified: true}
sweep:
  environment:
    no effect:
      type: bernoulli
      means: [0.04, 0.04, 0.04, 0.04]
      season: &week {odds: [0.8, 1, 1, 1, 1, 1.3, 1.3], length: 2000}
    effects:
      type: bernoulli
      arms: 4
      prior: {interval: [0.034, 0.047], mass: 0.9}  # where 90% of the true rates lie
      season: *week
tune:
  search: {agents.*.stop.superior.prob: {low: 0.9, high: 0.999}}
  targets: [{scenario: no effect, measure: false_winner_rate, value: 0.05}]
