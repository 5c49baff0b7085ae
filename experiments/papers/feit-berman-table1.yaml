title: "Table 1: test two arms, then roll out the one that looks better"
horizon: 100000
runs: 10000
environment: {type: gaussian, arms: 2, sd: 0.466, prior: {mean: 0.68, sd: 0.03}}
agents:
  - {name: "18,468 each", type: greedy, prior: environment, initial_pulls: 18468, stop: {prob_best: 0.5, looks: 36936}}
  - {name: "13,487 each", type: greedy, prior: environment, initial_pulls: 13487, stop: {prob_best: 0.5, looks: 26974}}
  - {name: "2,284 each", type: greedy, prior: environment, initial_pulls: 2284, stop: {prob_best: 0.5, looks: 4568}}

paper:
  citation: "Feit and Berman (Marketing Science 2019), Test & Roll: Profit-Maximizing A/B Tests"
  note: >-
    Their values are in closed form. The regrets are their 69,693 of a perfect choice, less each
    total. Their Thompson sampling is left out: they print a regret of 21, where we get 69 ± 3. Their
    script sets the noise to 0.68 x 0.32, with no root, just before that simulation, and with that we
    get 22.3 ± 1.0.
  quick: {runs: 1000}
  published:
    - {agent: "18,468 each", printed: 633, se: 0}
    - {agent: "13,487 each", printed: 468, se: 0}
    - {agent: "2,284 each", printed: 157, se: 0}
    - {agent: "18,468 each", measure: wrong_choice_rate, printed: 0.036, se: 0}
    - {agent: "13,487 each", measure: wrong_choice_rate, printed: 0.042, se: 0}
    - {agent: "2,284 each", measure: wrong_choice_rate, printed: 0.100, se: 0}
