"""Turns hits into the matches of a module.

A search fixes the hit that starts the module, then the one that ends it, then those between. Each
narrows the windows of the rest, through the bounds of `model.geometry`. The other hits of an
`N of` site are chosen by dynamic programming, never by listing subsets.
"""
