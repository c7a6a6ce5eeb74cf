"""The pictures that `inspect` draws of data, before any model."""
