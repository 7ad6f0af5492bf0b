"""The structure behind a result: its tree, its densities, and what other methods make of it."""
