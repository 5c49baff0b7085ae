title: "Gittins indices of Beta posteriors"
horizon: 1
runs: 1
environment: {type: bernoulli, arms: 2}
agents:
  - {name: "Beta(1, 1) at 0.9", type: gittins, prior: [1, 1], discount: 0.9}
  - {name: "Beta(2, 1) at 0.9", type: gittins, prior: [2, 1], discount: 0.9}
  - {name: "Beta(3, 1) at 0.9", type: gittins, prior: [3, 1], discount: 0.9}
  - {name: "Beta(1, 2) at 0.9", type: gittins, prior: [1, 2], discount: 0.9}
  - {name: "Beta(2, 2) at 0.9", type: gittins, prior: [2, 2], discount: 0.9}
  - {name: "Beta(1, 3) at 0.9", type: gittins, prior: [1, 3], discount: 0.9}
  - {name: "Beta(3, 3) at 0.9", type: gittins, prior: [3, 3], discount: 0.9}
  - {name: "Beta(1, 1) at 0.99", type: gittins, prior: [1, 1], discount: 0.99}

paper:
  citation: >-
    Christian and Griffiths, Algorithms to Live By
  published:
    - {agent: "Beta(1, 1) at 0.9", measure: gittins_index, printed: 0.7029}
    - {agent: "Beta(2, 1) at 0.9", measure: gittins_index, printed: 0.8001}
    - {agent: "Beta(3, 1) at 0.9", measure: gittins_index, printed: 0.8452}
    - {agent: "Beta(1, 2) at 0.9", measure: gittins_index, printed: 0.5001}
    - {agent: "Beta(2, 2) at 0.9", measure: gittins_index, printed: 0.6346}
    - {agent: "Beta(1, 3) at 0.9", measure: gittins_index, printed: 0.3796}
    - {agent: "Beta(3, 3) at 0.9", measure: gittins_index, printed: 0.6010}
    - {agent: "Beta(1, 1) at 0.99", measure: gittins_index, printed: 0.8699}
