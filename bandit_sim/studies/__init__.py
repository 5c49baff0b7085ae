"""A study is all the jobs of a config. Here it is read, run and stored."""
