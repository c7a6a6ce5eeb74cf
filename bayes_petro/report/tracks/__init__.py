"""Logs drawn along depth."""
