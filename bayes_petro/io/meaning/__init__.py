"""From tables to logs, core and tops."""
