"""What the columns mean: their roles, their missing codes, and which start ticked."""
