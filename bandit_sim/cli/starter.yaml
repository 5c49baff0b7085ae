# Run this with:  bandit-sim run experiment.yaml
# `bandit-sim list` shows every agent, environment and setting.

horizon: 1000          # steps in a run
runs: 2000             # independent repetitions
seed: 0
# units: {reward: clicks, step: visitors}   # what the report calls them

# For real counts, one arm a row, replace the next three lines with this one:
# environment: {type: table, file: ads.csv, successes: clicks, trials: views}
environment:
  type: bernoulli      # each arm pays 1 or 0
  means: [0.9, 0.8, 0.7]

agents:                # each is compared with the first
  - {name: thompson, type: thompson, prior: uniform}
  - {name: greedy mean, type: greedy, estimate: mean}
  - {name: greedy mode, type: greedy, estimate: mode}

# To compare priors, remove the # from the next two lines.
# sweep:
#   agents.thompson.prior: [uniform, jeffreys, [1, 100], {mean: 0.8, strength: 20}]
