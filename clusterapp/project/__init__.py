"""What the user has open: table, preparation and runs; saving, export and reports."""
