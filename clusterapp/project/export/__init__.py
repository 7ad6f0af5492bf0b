"""A run as tables, as a command or as a script."""
