"""What every page is made of: HTML blocks, tables and the style of figures."""
