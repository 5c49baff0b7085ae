# Which of three priors suits five ads with click rates near 3%? The rates are made up.
horizon: 2000
runs: 2000
environment: {type: bernoulli, arms: 5, prior: [3, 97]}
agents:
  - {name: vague, type: thompson, prior: uniform}
  - {name: informed, type: thompson, prior: [3, 97]}
  - {name: wrong, type: thompson, prior: [200, 800]}
