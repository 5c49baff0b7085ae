# Which arm is safest? Arm 0 has the best mean, but one guest in eight hates it. The ratings are
# made up.
title: Choosing by the worst 20% of ratings
horizon: 2000
runs: 500
environment:
  type: categorical
  values: [1, 2, 3, 4, 5]
  probabilities:
    - [0.12, 0.02, 0.03, 0.08, 0.75]
    - [0.01, 0.03, 0.16, 0.55, 0.25]
    - [0.05, 0.10, 0.25, 0.35, 0.25]
  cvar: 0.2
agents:
  - {name: thompson, type: thompson}
  - {name: greedy, type: greedy}
  - {name: explore first, type: explore_then_commit, pulls: 50}
