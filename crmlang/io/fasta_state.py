"""What the FASTA reader and its kernel remember from one block of bytes to the next."""

# Fields of the state array.
MODE, LINE, PREVIOUS_BYTE, RECORDS_SEEN, LETTERS, HEADERS, NAME_BYTES = range(7)
FIELDS = 7

# Modes. `PAST_NAME` skips the rest of a header or a comment.
IN_SEQUENCE, BEFORE_NAME, IN_NAME, PAST_NAME = range(4)

VECTOR = 64  # bytes that the kernel copies at once
