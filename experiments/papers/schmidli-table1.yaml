title: "Table 1: a control arm that borrows from history"
horizon: 78
runs: 100000
environment: {type: bernoulli, names: [control, treatment]}
agents:
  - name: history
    type: allocation
    rule: equal
    initial_pulls: 20
    floor: [0, 1]
    prior: {per_arm: [[4, 16], uniform]}
    stop: {control: control, superior: {prob: 0.975}, looks: [60]}
  - name: uniform
    type: allocation
    rule: equal
    initial_pulls: 38
    floor: [0, 1]
    stop: {control: control, superior: {prob: 0.975}, looks: [78]}
sweep:
  environment.means: [[0.1, 0.1], [0.2, 0.2], [0.4, 0.4], [0.6, 0.6], [0.1, 0.4], [0.2, 0.5], [0.4, 0.7], [0.6, 0.9]]

paper:
  citation: "Schmidli, Gsteiger, Roychoudhury, O'Hagan, Spiegelhalter and Neuenschwander (Biometrics 2014), Robust meta-analytic-predictive priors in clinical trials with historical control information"
  note: >-
    The values are exact, as the vignette on robust priors of RBesT 1.6-3 works them out again. The
    treatment has 40 patients. The control has 20 under Beta(4, 16), and 38 under a uniform prior.
  quick: {runs: 5000}
  published:
    - {agent: history, scenario: 0, measure: false_winner_rate, printed: 0.001, se: 0}
    - {agent: uniform, scenario: 0, measure: false_winner_rate, printed: 0.018, se: 0}
    - {agent: history, scenario: 4, measure: power, printed: 0.815, se: 0}
    - {agent: uniform, scenario: 4, measure: power, printed: 0.889, se: 0}
    - {agent: history, scenario: 1, measure: false_winner_rate, printed: 0.017, se: 0}
    - {agent: uniform, scenario: 1, measure: false_winner_rate, printed: 0.024, se: 0}
    - {agent: history, scenario: 5, measure: power, printed: 0.872, se: 0}
    - {agent: uniform, scenario: 5, measure: power, printed: 0.798, se: 0}
    - {agent: history, scenario: 2, measure: false_winner_rate, printed: 0.134, se: 0}
    - {agent: uniform, scenario: 2, measure: false_winner_rate, printed: 0.023, se: 0}
    - {agent: history, scenario: 6, measure: power, printed: 0.979, se: 0}
    - {agent: uniform, scenario: 6, measure: power, printed: 0.786, se: 0}
    - {agent: history, scenario: 3, measure: false_winner_rate, printed: 0.449, se: 0}
    - {agent: uniform, scenario: 3, measure: false_winner_rate, printed: 0.027, se: 0}
    - {agent: history, scenario: 7, measure: power, printed: 1.000, se: 0}
    - {agent: uniform, scenario: 7, measure: power, printed: 0.884, se: 0}
