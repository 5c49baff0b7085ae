title: "Table 1 and appendix D: how often the best of nine arms is selected"
horizon: 1000
runs: 10000
measure: right_choice_rate
environment: {type: bernoulli}
agents: [thompson, {name: static, type: uniform}]
sweep:
  in_step:
    environment.means:
      case 1: &one [0.2, 8 x 0.1]
      case 2: &two [0.11, 8 x 0.1]
      case 3: &three [0.2, 0.18, 7 x 0.1]
      best at 0.12: [0.12, 8 x 0.1]
      best at 0.15: [0.15, 8 x 0.1]
      best at 0.18: [0.18, 8 x 0.1]
      case 1, 2 batches: *one
      case 2, 2 batches: *two
      case 3, 2 batches: *three
      case 1, 50 batches: *one
      case 2, 50 batches: *two
      case 3, 50 batches: *three
    feedback.batch: [100, 100, 100, 100, 100, 100, 500, 500, 500, 20, 20, 20]

paper:
  citation: Offer-Westort, Coppock and Green (AJPS 2021), Adaptive Experimental Design
  note: >-
    The appendix's values are those of their replication archive. They select the arm that is
    likeliest to be best, and we the one of highest posterior mean.
  published:
    - {scenario: 0, agent: thompson, measure: right_choice, printed: 0.968}
    - {scenario: 1, agent: thompson, measure: right_choice, printed: 0.193}
    - {scenario: 2, agent: thompson, measure: right_choice, printed: 0.715}
    - {scenario: 3, agent: thompson, measure: right_choice, printed: 0.289}
    - {scenario: 4, agent: thompson, measure: right_choice, printed: 0.665}
    - {scenario: 5, agent: thompson, measure: right_choice, printed: 0.905}
    - {scenario: 6, agent: thompson, measure: right_choice, printed: 0.945}
    - {scenario: 7, agent: thompson, measure: right_choice, printed: 0.177}
    - {scenario: 8, agent: thompson, measure: right_choice, printed: 0.676}
    - {scenario: 9, agent: thompson, measure: right_choice, printed: 0.970}
    - {scenario: 10, agent: thompson, measure: right_choice, printed: 0.188}
    - {scenario: 11, agent: thompson, measure: right_choice, printed: 0.710}
    - {scenario: 0, agent: static, measure: right_choice, printed: 0.909}
    - {scenario: 1, agent: static, measure: right_choice, printed: 0.180}
    - {scenario: 2, agent: static, measure: right_choice, printed: 0.635}
    - {scenario: 3, agent: static, measure: right_choice, printed: 0.266}
    - {scenario: 4, agent: static, measure: right_choice, printed: 0.575}
    - {scenario: 5, agent: static, measure: right_choice, printed: 0.826}
