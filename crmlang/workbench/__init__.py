"""Tools for a hypothesis: why it fails, which lines matter, and what a variant does to it."""
