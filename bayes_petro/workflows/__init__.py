"""Whole jobs, from files to results. The command line and the Python API both call these."""
