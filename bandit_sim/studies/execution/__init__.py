"""Getting jobs' blocks of runs computed, on threads or on a cluster."""
