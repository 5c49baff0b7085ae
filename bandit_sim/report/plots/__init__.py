"""Plots. Each draws one panel on the Axes that it is given; `drawing.py` lays them out."""
