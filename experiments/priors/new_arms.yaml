# Does a prior that was tuned for fixed arms starve new ones?
#
# The two tuned priors are what `bandit-sim tune` found at a turnover of 0 and of 0.01, searching a
# mean from 0.01 to 0.8 and a strength from 0.5 to 300. Regrets have standard errors below 1.
#
#     prior                  regret, fixed   turnover 0.01   steps to find a newcomer   never found
#     uniform                78              177             92                         21%
#     true                   64              143             168                        32%
#     tuned for fixed arms   55              134             270                        46%
#     tuned for turnover     58              130             224                        40%
#
# It does: it misses twice as many good newcomers as the uniform prior, and takes three times as
# long over the rest. Yet its regret is a quarter lower, since most newcomers are poor and trying
# each one costs more.
title: Does a prior that was tuned for fixed arms starve new ones?
horizon: 3000
runs: 4000
environment: {type: bernoulli, arms: 10, prior: [2, 8], turnover: 0.01}
agents:
  - {name: uniform prior, type: thompson}
  - {name: true prior, type: thompson, prior: environment}
  - {name: tuned for fixed arms, type: thompson, prior: {mean: 0.122, strength: 15.6}}
  - {name: tuned for turnover, type: thompson, prior: {mean: 0.103, strength: 8.9}}
sweep:
  environment.turnover: [0, 0.002, 0.01]
