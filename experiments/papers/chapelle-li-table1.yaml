title: "Table 1: late feedback, among items that are replaced"
horizon: 1e6
runs: 40
environment: {type: bernoulli, arms: 10, prior: [4, 4], turnover: 0.001}
agents: [thompson]
sweep:
  feedback.batch: [1, 3, 10, 32, 100, 316, 1000]

paper:
  citation: >-
    Chapelle and Li (NIPS 2011), An Empirical Evaluation of Thompson Sampling
  note: >-
    The text does not say which item is replaced, or what the agent's prior is. Here it is a random
    item, and the prior is uniform.
  runs: 100
  figure: sweep
  quick: {runs: 5}
  published:
    - {scenario: 0, printed: 9105}
    - {scenario: 1, printed: 9199}
    - {scenario: 2, printed: 9049}
    - {scenario: 3, printed: 9451}
    - {scenario: 4, printed: 11550}
    - {scenario: 5, printed: 21594}
    - {scenario: 6, printed: 59256}
