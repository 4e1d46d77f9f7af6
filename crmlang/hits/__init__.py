"""Finds the hits of motifs.

DNA is read four bases at a time. Each motif, on each strand and at each of the four offsets, has a
slot in a byte vector. A filter adds up, word by word, how far each slot falls short of its motif's
best score; the few that stay in reach are scored exactly.
"""
