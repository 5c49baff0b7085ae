title: "Table 1: upper confidence bounds in a cascade"
horizon: 1e5
runs: 60
environment: {type: bernoulli, cascade: true}
agents:
  - {name: CascadeUCB1, type: ucb1, constant: 1.5}
  - {name: CascadeKL-UCB, type: kl_ucb, constant: 3}
sweep:
  in_step:
    environment.means:
      2 of 16 items ahead by 0.15: [2 x 0.2, 14 x 0.05]
      4 of 16 items ahead by 0.15: [4 x 0.2, 12 x 0.05]
      8 of 16 items ahead by 0.15: [8 x 0.2, 8 x 0.05]
      2 of 32 items ahead by 0.15: [2 x 0.2, 30 x 0.05]
      4 of 32 items ahead by 0.15: [4 x 0.2, 28 x 0.05]
      8 of 32 items ahead by 0.15: [8 x 0.2, 24 x 0.05]
      2 of 16 items ahead by 0.075: [2 x 0.2, 14 x 0.125]
      4 of 16 items ahead by 0.075: [4 x 0.2, 12 x 0.125]
      8 of 16 items ahead by 0.075: [8 x 0.2, 8 x 0.125]
    environment.slots: [2, 4, 8, 2, 4, 8, 2, 4, 8]

paper:
  citation: >-
    Kveton, Szepesvári, Wen and Ashkan (ICML 2015), Cascading Bandits: Learning to Rank in the
    Cascade Model
  note: >-
    The source gives each item one free observation, and here untried items go first. Its figures
    after ± are taken to be standard errors.
  runs: 20
  quick: {runs: 10}
  published:
    - {scenario: 0, agent: CascadeUCB1, printed: 1290.1, se: 11.3}
    - {scenario: 0, agent: CascadeKL-UCB, printed: 357.9, se: 5.5}
    - {scenario: 1, agent: CascadeUCB1, printed: 986.8, se: 10.8}
    - {scenario: 1, agent: CascadeKL-UCB, printed: 275.1, se: 5.8}
    - {scenario: 2, agent: CascadeUCB1, printed: 574.8, se: 7.9}
    - {scenario: 2, agent: CascadeKL-UCB, printed: 149.1, se: 3.2}
    - {scenario: 3, agent: CascadeUCB1, printed: 2695.9, se: 19.8}
    - {scenario: 3, agent: CascadeKL-UCB, printed: 761.2, se: 10.4}
    - {scenario: 4, agent: CascadeUCB1, printed: 2256.8, se: 12.8}
    - {scenario: 4, agent: CascadeKL-UCB, printed: 633.2, se: 7.0}
    - {scenario: 5, agent: CascadeUCB1, printed: 1581.0, se: 20.3}
    - {scenario: 5, agent: CascadeKL-UCB, printed: 435.4, se: 5.7}
    - {scenario: 6, agent: CascadeUCB1, printed: 2077.0, se: 32.9}
    - {scenario: 6, agent: CascadeKL-UCB, printed: 766.0, se: 18.0}
    - {scenario: 7, agent: CascadeUCB1, printed: 1520.4, se: 23.4}
    - {scenario: 7, agent: CascadeKL-UCB, printed: 538.5, se: 12.5}
    - {scenario: 8, agent: CascadeUCB1, printed: 725.4, se: 12.0}
    - {scenario: 8, agent: CascadeKL-UCB, printed: 321.0, se: 16.3}
