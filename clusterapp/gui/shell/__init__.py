"""What surrounds the panels: menus, status bar, help, preferences and faults."""
