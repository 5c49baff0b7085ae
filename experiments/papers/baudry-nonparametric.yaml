title: "Non-parametric Thompson sampling on clipped Gaussians"
horizon: 20000
runs: 5000
environment: {type: gaussian, means: [0.5, 0.6], sd: 0.1, clip: [0, 1]}
agents:
  - {name: nonparametric, type: nonparametric_thompson}

paper:
  citation: >-
    Baudry, Kaufmann and Maillard (NeurIPS 2020), Sub-sampling for Efficient Non-Parametric Bandit
    Exploration
  runs: 5000
  figure: regret_log
  quick: {runs: 20}
  published:
    - {printed: 4.2, sd: 0.6}
    - {measure: regret_sd, printed: 0.6, rare: true, our_se: 0.023}
