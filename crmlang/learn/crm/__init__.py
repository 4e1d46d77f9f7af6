"""Learns a `crm` from labelled records.

The records are scanned once (`places`). Two searches then move among `draft` modules without
touching the DNA again: the published one (`paper`) and the default (`search`). Only the winner is
refitted (`refitting`) and turned into a spec (`writing`), and only the real matcher's verdicts on
that spec are reported.
"""
