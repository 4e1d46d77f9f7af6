"""Each module has `add_commands`, and imports what its commands need only to run them."""
