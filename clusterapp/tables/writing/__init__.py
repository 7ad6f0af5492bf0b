"""From a table to a file or the clipboard."""
