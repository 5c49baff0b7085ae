# A page shows 4 of 200 items, and the reader clicks the first that attracts. Most items are
# rarely seen, so their priors stand for a long time.
title: Priors in a cascade
horizon: 10000
runs: 1000
environment: {type: bernoulli, arms: 200, prior: [1, 19], slots: 4, cascade: true}
agents: [thompson]
sweep:
  agents.thompson.prior:
    uniform: [1, 1]
    jeffreys: [0.5, 0.5]
    the true one: [1, 19]
    too high: {mean: 0.2, strength: 20}
    too low: {mean: 0.0125, strength: 20}
    far too low: {mean: 0.0025, strength: 20}
