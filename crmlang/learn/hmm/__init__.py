"""Evolves block HMMs, and writes the best of them as an ensemble.

`learner.learn` is the whole procedure. `paper` is the search of Won et al. (2008); `lineages` is
the default one, which grows simple grammars by changes that must each pay for their numbers.
"""
