# How do three priors compare, with no Monte Carlo error?
title: Named priors, exactly
method: exact
horizon: 60
environment: {type: bernoulli, means: [0.3, 0.5]}
agents: [thompson]
sweep:
  agents.thompson.prior: [uniform, jeffreys, laplace]
