# Which prior suits a test of new ads, given the rates of old ones? The counts are made up.
title: Which prior for the next ad test?
units: {reward: clicks, step: visitors}
horizon: 5000
runs: 2000
environment:              # new ads are like past ones: ten fresh rates in each run
  type: bernoulli
  arms: 10
  prior: &past {fit: {file: data/past_ads.csv, successes: clicks, trials: views}}
agents:
  - {name: uniform, type: thompson}
  - {name: jeffreys, type: thompson, prior: jeffreys}
  - {name: fitted, type: thompson, prior: *past}
  - {name: guessed, type: thompson, prior: {interval: [0.005, 0.1], mass: 0.9}}
  - {name: confidently wrong, type: thompson, prior: {mean: 0.1, strength: 2000}}
