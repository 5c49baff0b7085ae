"""`python -m bandit_sim` is `bandit-sim`."""

from bandit_sim.cli import main

main()
