# How long will a test take, and how often will it choose the worse arm?
horizon: 50000
runs: 1000
environment: {type: bernoulli, means: [0.04, 0.05]}
feedback: {batch: 200}
stop: {every: 200, minimum: 1000}
agents: [uniform, thompson]
sweep:
  stop.prob_best: [0.9, 0.95, 0.99]
