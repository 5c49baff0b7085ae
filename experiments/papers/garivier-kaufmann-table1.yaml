title: "Table 1: the pulls that Track-and-Stop needs"
horizon: 2e5
runs: 3000
measure: sample_size_mean
environment: {type: bernoulli}
stop: {chernoff: {error: 0.1, threshold: heuristic}}
agents:
  - {name: D-tracking, type: track_and_stop}
sweep:
  environment.means:
    four arms: [0.5, 0.45, 0.43, 0.4]
    five arms: [0.3, 0.21, 0.2, 0.19, 0.18]

paper:
  citation: >-
    Garivier and Kaufmann (COLT 2016), Optimal Best Arm Identification with Fixed Confidence
  note: Where leaders tie, the least pulled of them is pulled; the authors' code pulls any.
  runs: 3000
  quick: {runs: 600}
  published:
    - {scenario: 0, measure: sample_size_mean, printed: 4052, our_se: 54}
    - {scenario: 1, measure: sample_size_mean, printed: 1406, our_se: 16}
