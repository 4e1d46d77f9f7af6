"""Finds motifs that positives hold more often than negatives.

Each round takes the words that tell the classes apart best (`words`), refines them side by side
into matrices (`refining`), keeps the best one and erases its sites (`search`). A record counts
once, by its best site on either strand. `testing` then tries the motifs on records that the search
never saw, and `similarity` finds their likes among each other and in JASPAR.
"""
