# What does it cost to count pending conversions as failures?
#
# The rates are made up. The better offer converts later, as one with a free trial would. These are
# Thompson sampling's regrets under the uniform prior, with standard errors of 0.4 or less.
#
#     pending     equally late   the better is later
#     hidden      16.2           13.3
#     failure     22.8           60.3
#     weighted    16.4           13.6
#
# Counting them as failures costs 40% even when the arms are equally late, and over four times the
# regret when the better arm is the later. Weighting recovers nearly all of that. The informed prior
# does not: it only brings 60.3 down to 55.0.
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
