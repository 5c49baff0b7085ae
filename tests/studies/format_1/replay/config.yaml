title: Format 1, on made-up events
horizon: 30
runs: 20
seed: 0
feedback: {delay: 0, batch: 1, draw: step}
confidence: 0.95
environment:
  type: replay
  file: ../../../../configs/data/events.csv
  where: []
  encoding: utf-8
  arm: page
  reward: signed_up
agents:
- {type: uniform, name: uniform, initial_pulls: 0, prior: uniform}
- {type: greedy, name: greedy, initial_pulls: 0, prior: uniform, estimate: mean}
