"""T2 distributions from ordinary logs, for wells without NMR."""
