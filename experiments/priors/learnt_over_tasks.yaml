# Can the prior be learnt from one test to the next?
#
# One of three priors holds for every task, and says which arm tends to be best. Here it is the
# first. Over 20 tasks the learner's regret is 39, against 33 for knowing the prior and 81 for
# starting afresh.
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
