title: "Figure 1, as the text describes it"
runs: 100
environment: {type: bernoulli}
feedback: {batch: 100, draw: step}
agents:
  - {name: thompson, type: thompson}
  - {name: ucb, type: ucb1, form: chapelle_li}
sweep:
  in_step:
    environment.means:
      - [0.5, 9 x 0.4]
      - [0.5, 99 x 0.4]
      - [0.5, 9 x 0.48]
      - [0.5, 99 x 0.48]
    horizon: [1e6, 1e7, 1e7, 1e8]

paper:
  citation: >-
    Chapelle and Li (NIPS 2011), An Empirical Evaluation of Thompson Sampling
  note: >-
    K arms in all, and a fresh draw at every step.
  runs: 100
  figure: regret_log
  quick: {horizon: 1e6}
  published:
    - scenario: 0
      agent: thompson
      step: 1e4
      read: 238
      differs: &text >-
        The set-up in the text does not give the figure. One more arm and one draw a batch do, in
        all four panels; see chapelle-li-fig1-figure.
    - {scenario: 0, agent: thompson, step: 1e5, read: 325, differs: *text}
    - {scenario: 0, agent: thompson, step: 1e6, read: 415, differs: *text}
    - {scenario: 0, agent: ucb, step: 1e4, read: 415, differs: *text}
    - {scenario: 0, agent: ucb, step: 1e5, read: 653, differs: *text}
    - {scenario: 0, agent: ucb, step: 1e6, read: 840, differs: *text}
    - {scenario: 1, agent: thompson, step: 1e5, read: 3048, differs: *text}
    - {scenario: 1, agent: thompson, step: 1e6, read: 4151, differs: *text}
    - {scenario: 1, agent: thompson, step: 1e7, read: 5205, differs: *text}
    - {scenario: 1, agent: ucb, step: 1e5, read: 6202, differs: *text}
    - {scenario: 1, agent: ucb, step: 1e6, read: 8402, differs: *text}
    - {scenario: 1, agent: ucb, step: 1e7, read: 9959, differs: *text}
    - {scenario: 2, agent: thompson, step: 1e5, read: 738, differs: *text}
    - {scenario: 2, agent: thompson, step: 1e6, read: 1200, differs: *text}
    - {scenario: 2, agent: thompson, step: 1e7, read: 1708, differs: *text}
    - {scenario: 2, agent: ucb, step: 1e5, read: 1211, differs: *text}
    - {scenario: 2, agent: ucb, step: 1e6, read: 2766, differs: *text}
    - {scenario: 2, agent: ucb, step: 1e7, read: 3775, differs: *text}
    - {scenario: 3, agent: thompson, step: 1e6, read: 10765, differs: *text}
    - {scenario: 3, agent: thompson, step: 1e7, read: 16505, differs: *text}
    - {scenario: 3, agent: thompson, step: 1e8, read: 21668, differs: *text}
    - {scenario: 3, agent: ucb, step: 1e6, read: 18465, differs: *text}
    - {scenario: 3, agent: ucb, step: 1e7, read: 37684, differs: *text}
    - {scenario: 3, agent: ucb, step: 1e8, read: 45748, differs: *text}
