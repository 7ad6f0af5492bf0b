"""From a file or the clipboard to a table."""
