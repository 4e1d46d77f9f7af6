"""Files in and out: sequences, regions, motif files and result tables.

Coordinates are 0-based and half-open everywhere; only readers and writers convert. The readers of
motifs and backgrounds import no numpy, because `check` runs them.
"""
