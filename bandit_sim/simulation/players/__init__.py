"""Fast paths that play many steps at once. Each file argues that its law is the plain one."""
