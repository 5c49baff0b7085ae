title: "Table 4: Thompson sampling in a cascade"
horizon: 1e5
runs: 60
environment: {type: bernoulli, cascade: true}
agents:
  - {name: Thompson, type: thompson}
  - {name: CascadeUCB1, type: ucb1, constant: 1.5}
sweep:
  in_step:
    environment.means:
      16 items in 2 slots: [2 x 0.2, 2 x 0.1, 12 x 0.05]
      16 items in 4 slots: [4 x 0.2, 4 x 0.1, 8 x 0.05]
      32 items in 2 slots: [2 x 0.2, 2 x 0.1, 28 x 0.05]
      32 items in 4 slots: [4 x 0.2, 4 x 0.1, 24 x 0.05]
      64 items in 2 slots: [2 x 0.2, 2 x 0.1, 60 x 0.05]
      128 items in 4 slots: [4 x 0.2, 4 x 0.1, 120 x 0.05]
      256 items in 2 slots: [2 x 0.2, 2 x 0.1, 252 x 0.05]
      256 items in 4 slots: [4 x 0.2, 4 x 0.1, 248 x 0.05]
      512 items in 2 slots: [2 x 0.2, 2 x 0.1, 508 x 0.05]
      512 items in 4 slots: [4 x 0.2, 4 x 0.1, 504 x 0.05]
    environment.slots: [2, 4, 2, 4, 2, 4, 2, 4, 2, 4]

paper:
  citation: >-
    Zhong, Cheung and Tan (JMLR 22, 2021), Thompson Sampling Algorithms for Cascading Bandits
  note: >-
    The source gives each item one free observation, and here untried items go first. Its KL-UCB
    column is left out, since the authors' code does not divide ln t by the count.
  runs: 20
  quick: {runs: 10}
  published:
    - {scenario: 0, agent: Thompson, printed: 161, sd: 20.7}
    - {scenario: 0, agent: CascadeUCB1, printed: 1.35e3, sd: 57.7}
    - {scenario: 1, agent: Thompson, printed: 120, sd: 15.6}
    - {scenario: 1, agent: CascadeUCB1, printed: 1.10e3, sd: 46}
    - {scenario: 2, agent: Thompson, printed: 330, sd: 28.4}
    - {scenario: 2, agent: CascadeUCB1, printed: 2.77e3, sd: 97.2}
    - {scenario: 3, agent: Thompson, printed: 284, sd: 82.5}
    - {scenario: 3, agent: CascadeUCB1, printed: 2.36e3, sd: 55.3}
    - {scenario: 4, agent: Thompson, printed: 667, sd: 34.3}
    - {scenario: 4, agent: CascadeUCB1, printed: 5.52e3, sd: 111}
    - {scenario: 5, agent: Thompson, printed: 1.06e3, sd: 49.5}
    - {scenario: 5, agent: CascadeUCB1, printed: 9.23e3, sd: 127}
    - {scenario: 6, agent: Thompson, printed: 2.76e3, sd: 237}
    - {scenario: 6, agent: CascadeUCB1, printed: 1.92e4, sd: 273}
    - {scenario: 7, agent: Thompson, printed: 2.16e3, sd: 82.7}
    - {scenario: 7, agent: CascadeUCB1, printed: 1.74e4, sd: 165}
    - {scenario: 8, agent: Thompson, printed: 5.39e3, sd: 192}
    - {scenario: 8, agent: CascadeUCB1, printed: 2.51e4, sd: 147}
    - {scenario: 9, agent: Thompson, printed: 4.27e3, sd: 173}
    - {scenario: 9, agent: CascadeUCB1, printed: 3.03e4, sd: 333}
