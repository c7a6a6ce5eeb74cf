"""From bytes to tables: one reader for each file format."""
