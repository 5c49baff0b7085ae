# How would a bandit have done on these ads, against an even split? The counts are made up.
horizon: 20000
runs: 1000
environment:
  type: table
  file: data/ads.csv
  successes: clicks
  trials: views
  label: ad
  # Each run draws true rates that could have given these counts, under this prior.
  prior: {fit: {file: data/past_ads.csv, successes: clicks, trials: views}}
agents: [uniform, thompson]
