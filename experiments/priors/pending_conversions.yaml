# Made-up rates. The better offer converts later, as one with a free trial would.
title: What it costs to count pending conversions as failures
horizon: 3000
runs: 4000
environment: {type: bernoulli, means: [0.1, 0.15], names: [discount, free trial]}
agents:
  - {name: uniform prior, type: thompson}
  - {name: informed prior, type: thompson, prior: {mean: 0.12, strength: 50}}
feedback: {delay: {mean: 300}}
sweep:
  feedback.pending: [hidden, failure, weighted]
  feedback.delay:
    equally late: {mean: 300}
    the better is later: {per_arm: [{mean: 5}, {mean: 300}]}
