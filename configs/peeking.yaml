# With equal arms, how often is a winner declared after 1, 2, 5, 10, 20 and 100 looks?
horizon: 10000
runs: 4000
environment: {type: bernoulli, means: [0.05, 0.05]}
stop: {prob_best: 0.95}
agents: [uniform]
sweep:
  stop.every: [10000, 5000, 2000, 1000, 500, 100]
