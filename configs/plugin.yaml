# How does an agent of your own compare? Run this with --plugin configs/plugin.py.
horizon: 1000
runs: 500
environment: {type: tiring, arms: 5, fade: 0.002}
agents:
  - {type: stay_or_switch, patience: 3}
  - {type: thompson, discount: 0.99}
