title: "A five-arm trial that drops arms against a control"
horizon: 250
runs: 2000
environment: {type: bernoulli}
stop:
  control: 0
  futility: {margin: 0.2, prob: 0.99}
  superior: {margin: 0.2, prob: 0.345, looks: [250]}
  minimum: 50
agents:
  - {type: allocation, prior: [0.2, 0.8], initial_pulls: 10, floor: 0.1}
sweep:
  environment.means: [[5 x 0.2], [4 x 0.2, 0.4]]

paper:
  citation: The accuracy tests of the R package RARtrials
  note: >-
    The package ascribes the design to Wathen and Thall (2017). Its code looks after every patient,
    and uses its blocks of 10 only in the burn-in. It raises each share to 0.1 and then rescales them,
    which is a little less than our floor. Its outcomes are about five patients late, and ours prompt.
  runs: 10000
  published:
    - {scenario: 0, measure: superior_rate, arm: 1, printed: 0.01}
    - {scenario: 0, measure: superior_rate, arm: 2, printed: 0.01}
    - {scenario: 0, measure: superior_rate, arm: 3, printed: 0.01}
    - {scenario: 0, measure: superior_rate, arm: 4, printed: 0.01}
    - {scenario: 0, measure: dropped_rate, arm: 1, printed: 0.74}
    - {scenario: 0, measure: dropped_rate, arm: 2, printed: 0.74}
    - {scenario: 0, measure: dropped_rate, arm: 3, printed: 0.74}
    - {scenario: 0, measure: dropped_rate, arm: 4, printed: 0.74}
    - {scenario: 1, measure: superior_rate, arm: 1, printed: 0.03}
    - {scenario: 1, measure: superior_rate, arm: 2, printed: 0.03}
    - {scenario: 1, measure: superior_rate, arm: 3, printed: 0.03}
    - {scenario: 1, measure: superior_rate, arm: 4, printed: 0.67}
    - {scenario: 1, measure: dropped_rate, arm: 1, printed: 0.58}
    - {scenario: 1, measure: dropped_rate, arm: 2, printed: 0.58}
    - {scenario: 1, measure: dropped_rate, arm: 3, printed: 0.58}
    - {scenario: 1, measure: dropped_rate, arm: 4, printed: 0.07}
