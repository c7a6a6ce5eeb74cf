"""Where and how jobs run: processes, threads, Dask, checkpoints and the record of a run."""
