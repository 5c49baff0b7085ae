# Which prior gives Thompson sampling the least regret in the worst case, on two arms?
#
#     bandit-sim tune experiments/priors/minimax.yaml    (about four minutes)
#
# Over 40 steps it is a pessimistic one, of mean 0.22 and strength 3.7, or Beta(0.82, 2.9).
#
#     prior       worst regret   at the rates   mean over the grid
#     tuned       2.48           0.3 and 0.6    1.79
#     Jeffreys    2.58           0.3 and 0.6    1.74
#     uniform     2.68           0.2 and 0.6    1.86
#     Laplace     3.05           0 and 0.4      2.04
#
# These are exact. A grid twice as fine raises none of the worst cases by over 0.03. Jeffreys' prior
# is within 4% of the best, and is the safer choice: where both rates are high, the tuned prior may
# keep to the worse arm. At 0.9 and 1 it ends on the right one in 69% of runs, and the uniform in 93%.
title: The prior of least worst-case regret
method: exact
horizon: 40
environment: {type: bernoulli, means: [0.5, 0.5]}
agents:
  - {name: uniform, type: thompson, prior: uniform}
  - {name: Jeffreys, type: thompson, prior: jeffreys}
  - {name: Laplace, type: thompson, prior: laplace}
sweep:
  environment.means.0: [0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1]
  environment.means.1: [0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1]
tune:
  across: worst_value
  search:
    agents.uniform.prior.mean: {low: 0.1, high: 0.9}
    agents.uniform.prior.strength: {low: 0.05, high: 10}
