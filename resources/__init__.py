"""Icons, examples and other files that ship with the program."""
