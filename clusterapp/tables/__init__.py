"""Tables: reading, editing, preparing and writing them."""
