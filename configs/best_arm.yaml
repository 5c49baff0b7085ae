# Within a budget of pulls, how often does each agent end on a wrong arm?
runs: 2000
measure: wrong_choice_rate
environment: {type: bernoulli, means: [0.5, 2 x 0.45, 7 x 0.4]}
agents:
  - uniform
  - thompson
  - top_two_thompson
  - {type: sequential_halving, keep_rewards: true}
  - successive_rejects
sweep:
  horizon: [500, 1000, 2000, 4000, 8000]
