"""The block HMM engine.

A word of a motif is one step of known length, whose probability is worked out before any model
sees it. Records, or windows of long records, lie side by side in the lanes of a vector, so one
instruction serves many. Every emission is held as a ratio to 1/4, and sums are rescaled as they go.
"""
