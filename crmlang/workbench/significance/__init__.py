"""How often the spec's background would give as good a match, or as many good hits.

Common scores are counted in simulated background. Rare ones are reached by importance sampling:
a match is planted in each simulated record, and weighted by how likely it was to arise unaided.
"""
