"""A file for each kind of action, named after it."""
