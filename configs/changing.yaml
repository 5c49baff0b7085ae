# When the best arm changes, does it pay to forget?
horizon: 3000
runs: 500
environment: {type: abrupt, means: [[0.7, 0.4], [0.3, 0.6], [0.7, 0.4]], changes: [1000, 2000]}
agents:
  - {name: remembers, type: thompson}
  - {name: discounts, type: thompson, discount: 0.99}
  - {name: window, type: thompson, window: 200}
