"""Plots. Each draws one panel on the Axes that it is given; `figures` lays them out."""
