# Which prior suits a test of new ads, given the rates of old ones? The counts are made up.
title: Which prior for the next ad test?
units: {reward: clicks, step: visitors}
horizon: 3000
runs: 4000
environment:
  type: bernoulli
  arms: 5
  prior: {fit: {file: data/past_ads.csv, successes: clicks, trials: views}}
agents:
  - {name: vague, type: thompson}
  - {name: fitted, type: thompson, prior: environment}
tune:
  search:
    agents.vague.prior.mean: {low: 0.002, high: 0.2}
    agents.vague.prior.strength: {low: 2, high: 2000}
