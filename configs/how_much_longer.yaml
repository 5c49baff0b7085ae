# How much longer must this test go on, and which ad will win? The counts are made up.
title: How much longer?
units: {reward: clicks, step: visitors}
horizon: 80000            # more visitors, at most
runs: 2000
environment:
  type: table
  file: data/ads.csv
  successes: clicks
  trials: views
  label: ad
  warm_start: true        # agents and the rule begin with these counts
  prior: [3, 100]         # each run draws true rates that could have given them
feedback: {batch: 500}
stop: {prob_best: 0.95, every: 500}
agents:
  - {name: even split, type: uniform, prior: environment}
  - {name: thompson, type: thompson, prior: environment}
