title: "Figure 1: the chance of a wrong choice within a budget"
runs: 3000
measure: wrong_choice_rate
environment: {type: bernoulli}
agents:
  - {name: halving, type: sequential_halving, keep_rewards: true}
  - {name: rejects, type: successive_rejects}
  - {name: halving as printed, type: sequential_halving}
sweep:
  in_step:
    environment.means:
      set-up 1 with 20 arms: [0.5, 19 x 0.45]
      set-up 1 with 80 arms: [0.5, 79 x 0.45]
      set-up 2 with 20 arms: [0.5, 5 x 0.475, 14 x 0.45]
      set-up 2 with 80 arms: [0.5, 9 x 0.49375, 70 x 0.45]
      set-up 3 with 20 arms: [0.5, 5 x 0.49, 10 x 0.49, 4 x 0.35]
      set-up 3 with 40 arms: [0.5, 5 x 0.495, 14 x 0.49, 20 x 0.35]
      set-up 4 with 20 arms: [0.5, 0.49, 0.47667, 0.46333, 0.45, 0.43667, 0.42333, 0.41, 0.39667,
        0.38333, 0.37, 0.35667, 0.34333, 0.33, 0.31667, 0.30333, 0.29,
        0.27667, 0.26333, 0.25]
      set-up 4 with 40 arms: [0.5, 0.495, 0.48855, 0.48211, 0.47566, 0.46921, 0.46276, 0.45632,
        0.44987, 0.44342, 0.43697, 0.43053, 0.42408, 0.41763, 0.41118,
        0.40474, 0.39829, 0.39184, 0.38539, 0.37895, 0.3725, 0.36605, 0.35961,
        0.35316, 0.34671, 0.34026, 0.33382, 0.32737, 0.32092, 0.31447,
        0.30803, 0.30158, 0.29513, 0.28868, 0.28224, 0.27579, 0.26934,
        0.26289, 0.25645, 0.25]
      set-up 4 with 80 arms: [0.5, 0.4975, 0.49433, 0.49115, 0.48798, 0.48481, 0.48163, 0.47846,
        0.47529, 0.47212, 0.46894, 0.46577, 0.4626, 0.45942, 0.45625, 0.45308,
        0.4499, 0.44673, 0.44356, 0.44038, 0.43721, 0.43404, 0.43087, 0.42769,
        0.42452, 0.42135, 0.41817, 0.415, 0.41183, 0.40865, 0.40548, 0.40231,
        0.39913, 0.39596, 0.39279, 0.38962, 0.38644, 0.38327, 0.3801, 0.37692,
        0.37375, 0.37058, 0.3674, 0.36423, 0.36106, 0.35788, 0.35471, 0.35154,
        0.34837, 0.34519, 0.34202, 0.33885, 0.33567, 0.3325, 0.32933, 0.32615,
        0.32298, 0.31981, 0.31663, 0.31346, 0.31029, 0.30712, 0.30394,
        0.30077, 0.2976, 0.29442, 0.29125, 0.28808, 0.2849, 0.28173, 0.27856,
        0.27538, 0.27221, 0.26904, 0.26587, 0.26269, 0.25952, 0.25635,
        0.25317, 0.25]
      set-up 5 with 20 arms: [0.5, 0.49, 0.48804, 0.4857, 0.4829, 0.47955, 0.47555, 0.47076,
        0.46503, 0.45819, 0.45, 0.44021, 0.4285, 0.4145, 0.39776, 0.37774,
        0.3538, 0.32517, 0.29094, 0.25]
      set-up 5 with 40 arms: [0.5, 0.495, 0.49446, 0.49386, 0.49319, 0.49245, 0.49163, 0.49073,
        0.48972, 0.48861, 0.48737, 0.486, 0.48448, 0.4828, 0.48094, 0.47887,
        0.47658, 0.47404, 0.47122, 0.4681, 0.46464, 0.46081, 0.45656, 0.45185,
        0.44663, 0.44084, 0.43443, 0.42732, 0.41944, 0.4107, 0.40102, 0.39029,
        0.37839, 0.3652, 0.35059, 0.33438, 0.31643, 0.29652, 0.27446, 0.25]
      set-up 6 with 20 arms: [0.5, 0.495, 18 x 0.4]
      set-up 6 with 40 arms: [0.5, 0.4975, 38 x 0.4]
    horizon: [7600, 31600, 13599, 258400, 150177, 340888, 14005, 57430, 232579, 33220, 214888, 41799, 163799]

paper:
  citation: >-
    Karnin, Koren and Somekh (ICML 2013), Almost Optimal Exploration in Multi-Armed Bandits
  note: >-
    The printed algorithm discards each round's rewards, and errs 4 to 15 points more often than
    halving that keeps them. Only the second fits the figure.
  runs: 3000
  published:
    - scenario: 0
      agent: halving
      measure: wrong_choice_rate
      read: 0.255
      part: set-up 1 of 20
      ours: 0.297
      our_se: 0.0083
      differs: >-
        100,000 runs give 0.305, so this is not noise. Successive rejects agrees on the same arms.
    - {scenario: 0, agent: rejects, measure: wrong_choice_rate, read: 0.206, part: set-up 1 of 20, our_se: 0.0073}
    - {scenario: 1, agent: halving, measure: wrong_choice_rate, read: 0.332, part: set-up 1 of 80, our_se: 0.0088}
    - {scenario: 1, agent: rejects, measure: wrong_choice_rate, read: 0.212, part: set-up 1 of 80, our_se: 0.0075}
    - {scenario: 2, agent: halving, measure: wrong_choice_rate, read: 0.265, part: set-up 2 of 20, our_se: 0.0082}
    - {scenario: 2, agent: rejects, measure: wrong_choice_rate, read: 0.233, part: set-up 2 of 20, our_se: 0.0077}
    - {scenario: 3, agent: halving, measure: wrong_choice_rate, read: 0.296, part: set-up 2 of 80, our_se: 0.0084}
    - {scenario: 3, agent: rejects, measure: wrong_choice_rate, read: 0.364, part: set-up 2 of 80, our_se: 0.0087}
    - scenario: 4
      agent: halving
      measure: wrong_choice_rate
      read: 0.242
      part: set-up 3 of 20
      ours: 0.2883
      our_se: 0.0083
      differs: >-
        The printed algorithm, which discards each round's rewards, is further off at 0.351.
        Successive rejects agrees on the same arms, and halving in 11 of the 12 other set-ups.
    - {scenario: 4, agent: rejects, measure: wrong_choice_rate, read: 0.236, part: set-up 3 of 20, our_se: 0.0076}
    - {scenario: 5, agent: halving, measure: wrong_choice_rate, read: 0.267, part: set-up 3 of 40, our_se: 0.0083}
    - {scenario: 5, agent: rejects, measure: wrong_choice_rate, read: 0.304, part: set-up 3 of 40, our_se: 0.0083}
    - {scenario: 6, agent: halving, measure: wrong_choice_rate, read: 0.252, part: set-up 4 of 20, our_se: 0.0077}
    - {scenario: 6, agent: rejects, measure: wrong_choice_rate, read: 0.294, part: set-up 4 of 20, our_se: 0.0082}
    - {scenario: 7, agent: halving, measure: wrong_choice_rate, read: 0.248, part: set-up 4 of 40, our_se: 0.0079}
    - {scenario: 7, agent: rejects, measure: wrong_choice_rate, read: 0.322, part: set-up 4 of 40, our_se: 0.0084}
    - {scenario: 8, agent: halving, measure: wrong_choice_rate, read: 0.285, part: set-up 4 of 80, our_se: 0.0082}
    - {scenario: 8, agent: rejects, measure: wrong_choice_rate, read: 0.330, part: set-up 4 of 80, our_se: 0.0086}
    - {scenario: 9, agent: halving, measure: wrong_choice_rate, read: 0.249, part: set-up 5 of 20, our_se: 0.0080}
    - {scenario: 9, agent: rejects, measure: wrong_choice_rate, read: 0.290, part: set-up 5 of 20, our_se: 0.0082}
    - {scenario: 10, agent: halving, measure: wrong_choice_rate, read: 0.262, part: set-up 5 of 40, our_se: 0.0083}
    - {scenario: 10, agent: rejects, measure: wrong_choice_rate, read: 0.310, part: set-up 5 of 40, our_se: 0.0084}
    - {scenario: 11, agent: halving, measure: wrong_choice_rate, read: 0.256, part: set-up 6 of 20, our_se: 0.0077}
    - {scenario: 11, agent: rejects, measure: wrong_choice_rate, read: 0.277, part: set-up 6 of 20, our_se: 0.0081}
    - {scenario: 12, agent: halving, measure: wrong_choice_rate, read: 0.258, part: set-up 6 of 40, our_se: 0.0081}
    - {scenario: 12, agent: rejects, measure: wrong_choice_rate, read: 0.309, part: set-up 6 of 40, our_se: 0.0084}
