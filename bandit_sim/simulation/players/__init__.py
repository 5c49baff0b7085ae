"""Ways to make an agent and an environment take turns. Those that play many steps at once are
fast paths, and each argues in its file that its distribution is the plain one."""
