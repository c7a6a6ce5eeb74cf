"""Readers and writers: LAS, DLIS, JSON, tables and the study file."""
