# What does borrowing from history do to a trial's errors, as the control's true rate moves?
#
# History puts the control at 0.2, and is worth 20 patients. The trial gives the control 20 more, and
# the treatment 40. These rates are in per cent, with standard errors of 0.4 or less.
#
#     false winners, if both arms have   0.1   0.2   0.3   0.4   0.6   0.8     power, 0.2 against 0.5
#     vague                              0.5   2.0   2.4   2.6   2.8   2.7     64
#     history                            0.1   1.8   6.3    14    45    87     88
#     robust                             0.1   1.4   4.0   5.8   4.5   2.7     77
#
# If history is right, borrowing adds 24 points of power. If the true rate is higher, the control is
# held too low, and false winners have no limit. A vague component of half the weight caps them near
# 6%, and keeps over half of the gain in power.
title: Borrowing from history, with and without a vague component
horizon: 60
runs: 20000
environment: {type: bernoulli, names: [control, treatment]}
feedback: {batch: 60}
stop: {control: control, superior: {prob: 0.975}, looks: [60]}
agents: [{name: trial, type: allocation, rule: equal, split: exact, floor: [1/3, 2/3]}]
sweep:
  agents.trial.prior:
    vague: uniform
    history: {per_arm: [[4, 16], uniform]}
    robust: {per_arm: [{mixture: [[4, 16], uniform], weights: [0.5, 0.5]}, uniform]}
  environment.means: [[0.1, 0.1], [0.2, 0.2], [0.3, 0.3], [0.4, 0.4], [0.5, 0.5], [0.6, 0.6], [0.8, 0.8], [0.2, 0.5]]
