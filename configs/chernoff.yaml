# Chernoff's rule may look at every step. What does its guarantee cost in pulls?
horizon: 50000
runs: 1000
environment: {type: bernoulli}
agents:
  - {name: 95% sure, type: uniform, stop: {prob_best: 0.95, every: 500}}
  - {name: heuristic, type: uniform, stop: {chernoff: {error: 0.05, threshold: heuristic}}}
  - {name: proved, type: uniform, stop: {chernoff: 0.05}}
sweep:
  environment.means: {equal: [0.05, 0.05], apart: [0.05, 0.07]}
