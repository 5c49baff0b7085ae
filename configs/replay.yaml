# What would each agent have earned on this log? The events are made up.
horizon: 1000
runs: 500
environment: {type: replay, file: data/events.csv, arm: page, reward: signed_up}
agents: [uniform, thompson]
