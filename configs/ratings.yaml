# Which of three items gets the best ratings? Each agent keeps a Dirichlet for each item.
horizon: 2000
runs: 1000
environment:
  type: categorical
  values: [1, 2, 3]
  probabilities: [[0.2, 0.3, 0.5], [0.2, 0.5, 0.3], [0.4, 0.1, 0.5]]
agents:
  - {name: thompson, type: thompson}
  - {name: hopeful thompson, type: thompson, prior: {concentration: [1, 2, 4]}}
  - {name: greedy, type: greedy}
