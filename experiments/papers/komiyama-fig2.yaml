title: "Figure 2: three arms a step"
horizon: 1e5
runs: 300
environment: {type: bernoulli, slots: 3}
agents:
  - {name: MP-TS, type: thompson}
  - {name: MP-KL-UCB, type: kl_ucb}
  - {name: CUCB, type: ucb1, constant: 1.5}
sweep:
  environment.means:
    five arms: [0.7, 0.6, 0.5, 0.4, 0.3]
    twenty arms: [0.15, 0.12, 0.10, 9 x 0.05, 8 x 0.03]

paper:
  citation: >-
    Komiyama, Honda and Nakagawa (ICML 2015), Optimal Regret Analysis of Thompson Sampling in
    Stochastic Multi-armed Bandit Problem with Multiple Plays
  note: >-
    The text gives the five arms two plays a step, but only three fit the figure. The index agents
    fit only if t counts pulls, as it does here, and not steps.
  runs: 10000
  figure: regret_log
  quick: {runs: 100, horizon: 10920}
  published:
    - {scenario: 0, agent: MP-TS, step: 1020, read: 22.8, our_se: 0.97}
    - {scenario: 0, agent: MP-TS, step: 10920, read: 35.9, our_se: 1.9}
    - {scenario: 0, agent: MP-TS, step: 100000, read: 49.2, our_se: 1.9}
    - {scenario: 0, agent: MP-KL-UCB, step: 1020, read: 27.3, our_se: 0.71}
    - {scenario: 0, agent: MP-KL-UCB, step: 10920, read: 56.1, our_se: 1.1}
    - {scenario: 0, agent: MP-KL-UCB, step: 100000, read: 81.6, our_se: 1.5}
    - {scenario: 0, agent: CUCB, step: 1020, read: 48.54, our_se: 0.58}
    - {scenario: 0, agent: CUCB, step: 10920, read: 137.2, our_se: 1.4}
    - {scenario: 0, agent: CUCB, step: 100000, read: 230.0, our_se: 2.2}
    - {scenario: 1, agent: MP-KL-UCB, step: 1020, read: 108.0, our_se: 0.77}
    - {scenario: 1, agent: MP-KL-UCB, step: 10920, read: 306.3, our_se: 2.0}
    - {scenario: 1, agent: MP-KL-UCB, step: 100000, read: 473.5, our_se: 2.5}
