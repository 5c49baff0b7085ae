title: "Tables 2 and 3: the bias of a greedy agent's sample means"
runs: 20000
environment: {type: gaussian, sd: 1}
agents:
  - {name: greedy, type: greedy, initial_pulls: 1}
  - {name: epsilon-greedy, type: epsilon_greedy, epsilon: 0.1, initial_pulls: 1}
sweep:
  in_step:
    horizon: [8, 16, 20, 40]
    environment.means: [&two [1, 0.75], *two, &five [1, 0.75, 0.5, 0.38, 0.25], *five]

paper:
  citation: >-
    Nie, Tian, Taylor and Zou (AISTATS 2018), Why Adaptively Collected Data Have Negative Bias and
    How to Correct for It
  note: Under the flat prior, the posterior mean that `bias` reads is the sample mean.
  runs: 1000
  published:
    - {scenario: 0, agent: greedy, measure: bias, printed: -0.29, part: column 1, our_se: 0.0031}
    - {scenario: 1, agent: greedy, measure: bias, printed: -0.32, part: column 2, our_se: 0.0027}
    - {scenario: 2, agent: greedy, measure: bias, printed: -0.35, part: column 3, our_se: 0.0022}
    - {scenario: 3, agent: greedy, measure: bias, printed: -0.37, part: column 4, our_se: 0.0021}
    - {scenario: 0, agent: epsilon-greedy, measure: bias, printed: -0.25, part: column 1, our_se: 0.0030}
    - {scenario: 1, agent: epsilon-greedy, measure: bias, printed: -0.25, part: column 2, our_se: 0.0025}
    - {scenario: 2, agent: epsilon-greedy, measure: bias, printed: -0.31, part: column 3, our_se: 0.0021}
    - {scenario: 3, agent: epsilon-greedy, measure: bias, printed: -0.27, part: column 4, our_se: 0.0019}
