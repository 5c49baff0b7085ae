title: "Table 2: ten random Gaussian arms"
horizon: 1000
runs: 1000
environment: {type: gaussian, arms: 10, sd: 1, prior: &prior {mean: 0, sd: 1}}
agents:
  - {type: thompson, prior: *prior}
  - {type: bayes_ucb, prior: *prior}
  - {type: knowledge_gradient, prior: *prior}

paper:
  citation: >-
    Russo and Van Roy (preprint, July 2014), Learning to Optimize via Information-Directed
    Sampling
  runs: 1000
  figure: regret
  published:
    - {agent: thompson, printed: 66.836, se: 0.97}
    - {agent: bayes_ucb, printed: 62.271, se: 0.97}
    - {agent: knowledge_gradient, printed: 57.53, se: 3.44}
