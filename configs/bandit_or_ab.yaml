# Two weeks to test three variants against a control, and six more with the winner. The rates are made up.
title: A bandit or an A/B test?
units: {reward: sales, step: visitors}
horizon: 112000
runs: 10000
feedback: {batch: 2000}
# Each threshold gives 5% false winners where no variant differs. With no winner, the control stays.
agents:
  - name: A/B test
    type: allocation
    rule: equal
    stop: {control: 0, superior: {prob: 0.9799}, looks: [28000]}
  - name: bandit
    type: allocation
    floor: [0.25, 0.05, 0.05, 0.05]
    stop: {control: 0, superior: {prob: 0.9734}, looks: [28000], stratified: true}
sweep:
  environment:
    no effect:
      type: bernoulli
      means: [4 x 0.04]
      season: &week {odds: [0.8, 1, 1, 1, 1, 1.3, 1.3], length: 2000}  # 2,000 visitors a day
    effects:
      type: bernoulli
      arms: 4
      prior: {mean: 0.04, strength: 2400}  # whose sd is a tenth of its mean
      season: *week
