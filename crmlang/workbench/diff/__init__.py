"""Compares specs by meaning.

At each level (motifs, models, and the sites or blocks of a model) the old parts are paired with
the new, and the old side takes the new names. What then differs is a change.
"""
