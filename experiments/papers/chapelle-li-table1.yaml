title: "Table 1: late feedback, among items that are replaced"
horizon: 1e6
runs: 40
environment: {type: bernoulli, arms: 10, prior: [4, 4], turnover: 0.001}
agents: [thompson]
sweep:
  feedback.batch: [1, 3, 10, 32, 100, 316, 1000]

paper:
  citation: >-
    Chapelle and Li (NIPS 2011), An Empirical Evaluation of Thompson Sampling
  note: >-
    The text does not say which item is replaced, or what the agent's prior is. Here it is a random
    item, and the prior is uniform. The table's UCB row is left out, since no reading of the text
    comes near it.
  runs: 100
  figure: sweep
  quick: {runs: 5}
  published:
    - scenario: 0
      printed: 9105
      ours: 9536
      our_se: 97
      differs: &text >-
        The likely cause is that their items are replaced at the start of a batch, and ours at any step.
        An independent simulation of that gives 23,829 and 64,601 at batches of 316 and 1,000, and
        is 4 to 11% high in all six cells. Other readings fit less well. The true prior, Beta(4, 4), fits up to a batch
        of 32, but gives 21,000 at 1,000. Jeffreys' prior gives 9,700 at 1 and 42,000 at 1,000. One
        draw a batch gives 14,300 at 32 and 157,000 at 1,000.
    - {scenario: 1, printed: 9199, our_se: 95}
    - {scenario: 2, printed: 9049, ours: 9588, our_se: 94, differs: *text}
    - {scenario: 3, printed: 9451, our_se: 94}
    - {scenario: 4, printed: 11550, ours: 11097, our_se: 91, differs: *text}
    - {scenario: 5, printed: 21594, ours: 16651, our_se: 112, differs: *text}
    - {scenario: 6, printed: 59256, ours: 34731, our_se: 184, differs: *text}
