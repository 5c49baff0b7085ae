title: "The chance of being best, for three posteriors"
horizon: 1
runs: 1
environment: {type: bernoulli, arms: 3}
agents:
  - {type: thompson, prior: {per_arm: [[601, 401], [401, 601], [2, 3]]}}

paper:
  citation: >-
    Russo, Van Roy, Kazerouni, Osband and Wen (2018), A Tutorial on Thompson Sampling
  published:
    - {measure: prob_best, arm: 0, printed: 0.82}
    - {measure: prob_best, arm: 1, printed: 0.00}
    - {measure: prob_best, arm: 2, printed: 0.18}
