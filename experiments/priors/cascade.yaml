# How much does the prior matter when most items are rarely seen?
#
# A page shows 4 of 200 items, and the reader clicks the first that attracts. Regrets have standard
# errors of 11 or less.
#
#     prior                             regret   worst 5%
#     uniform                           1,155    1,356
#     Jeffreys                          1,029    1,233
#     true: mean 0.05, strength 20      716      1,037
#     as strong, four times that mean   1,337    1,587
#     a quarter of it                   614      1,196
#     a twentieth                       808      1,635
#
# A vague prior must see every item fail many times, and costs 40 to 60% more than the true one.
# Erring low is safer than erring high. Up to a point it even gains, at the price of worse bad runs.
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
