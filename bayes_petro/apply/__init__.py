"""A fitted model on wells: which wells, cored or new, their curves and their zones."""
