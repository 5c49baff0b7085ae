# One of three priors holds for every task, and says which arm tends to be best. Here it is the
# first. The learner draws a prior afresh at each step, where Meta-Thompson Sampling (Kveton and
# others, 2021) draws one for each task.
title: A prior learnt over tasks
horizon: 50
tasks: 20
runs: 2000
environment:
  type: bernoulli
  arms: 3
  prior: &first {per_arm: [[12, 8], [8, 12], [8, 12]]}
agents:
  - {name: knows it, type: thompson, prior: environment}
  - name: learns it
    type: thompson
    prior:
      mixture: &candidates
        - *first
        - {per_arm: [[8, 12], [12, 8], [8, 12]]}
        - {per_arm: [[8, 12], [8, 12], [12, 8]]}
      shared: tasks
  - {name: ignores it, type: thompson, prior: {mixture: *candidates, shared: arms}}
