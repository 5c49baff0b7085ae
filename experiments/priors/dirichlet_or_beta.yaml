# What is lost by rounding rewards to 0 or 1? Rewards in [0, 1], from noisy to nearly sure.
title: Dirichlet against Beta on rounded rewards
horizon: 2000
runs: 500
environment: {type: beta, means: [0.6, 0.5, 0.4]}
agents:
  - {name: Beta, type: thompson, posterior: beta}
  - {name: Dirichlet on 3 values, type: thompson, posterior: dirichlet, grid: 3}
  - {name: Dirichlet on 11 values, type: thompson, posterior: dirichlet, grid: 11}
sweep:
  environment.strength: [0.1, 1, 10, 100]
