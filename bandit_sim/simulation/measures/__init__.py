"""What is measured of each run, and how runs are summarised. `table.py` lists it all."""
