"""From syntax to a resolved spec. Every independent problem is reported, not only the first."""
