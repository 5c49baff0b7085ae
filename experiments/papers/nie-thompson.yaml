title: "The supplement's Table 7: the bias of Thompson sampling's sample means"
runs: 20000
environment: {type: gaussian, sd: 1}
agents:
  - {type: thompson, prior: {mean: 0, sd: 5}, initial_pulls: 1}
sweep:
  in_step:
    horizon: [24, 32, 60, 80]
    environment.means: [&two [1, 0.75], *two, &five [1, 0.75, 0.5, 0.38, 0.25], *five]

paper:
  citation: >-
    Nie, Tian, Taylor and Zou (AISTATS 2018), Why Adaptively Collected Data Have Negative Bias and
    How to Correct for It
  note: The source's bias is the sample mean's. Ours is the posterior mean's, which is close to it under so wide a prior.
  runs: 1000
  published:
    - {scenario: 0, measure: bias, printed: -0.19, our_se: 0.0024}
    - {scenario: 1, measure: bias, printed: -0.17, our_se: 0.0022}
    - {scenario: 2, measure: bias, printed: -0.23, our_se: 0.0016}
    - scenario: 3
      measure: bias
      printed: -0.11
      ours: -0.2292
      our_se: 0.0016
      differs: >-
        The other three columns agree, and so do all eight of the greedy agents. An independent
        simulation of the sample mean's bias gives -0.231, so the posterior mean is not the cause.
        Their bias and their squared error here are both 0.475 of that simulation's. Their script adds
        up whichever job files exist, and divides by the full number of runs, so missing jobs would
        explain it. That is an inference.
