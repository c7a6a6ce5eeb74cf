"""What `fit` and `diagnose` show."""
