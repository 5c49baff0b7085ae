"""Tables, plots and the page. Everything here reads stored results, and nothing else."""
