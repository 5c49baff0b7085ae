# What does Chernoff's guarantee cost in pulls?
#
# Where the arms differ, the proved threshold takes about seven times as many as `prob_best`, and
# three times as many as the heuristic. Among equal arms it declares a winner in 0.1% of runs, the
# heuristic in 7%, and `prob_best` in 60%.
horizon: 50000
runs: 1000
environment: {type: bernoulli}
agents:
  - {name: 95% sure, type: uniform, stop: {prob_best: 0.95, every: 500}}
  - {name: heuristic, type: uniform, stop: {chernoff: {error: 0.05, threshold: heuristic}}}
  - {name: proved, type: uniform, stop: {chernoff: 0.05}}
sweep:
  environment.means: {equal: [0.05, 0.05], apart: [0.05, 0.07]}
