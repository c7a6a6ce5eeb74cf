"""Faulty logs, and rock unlike the core, found from how the logs go together."""
