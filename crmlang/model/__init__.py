"""Resolved specs: frozen values with every file read and every default filled in. No numpy."""
