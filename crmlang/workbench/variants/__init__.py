"""What a variant does to a match: the DNA round each allele is scored without it and with it."""
