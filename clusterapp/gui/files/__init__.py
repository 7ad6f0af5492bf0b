"""Files in the window: how one is read, saving, recovery, and reusing a result."""
