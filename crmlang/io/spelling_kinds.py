"""The kinds of piece that a row of text is made of."""

LITERAL, TEXT, INTEGER, DECIMAL, SCIENTIFIC = range(5)
LONGEST_NUMBER = 24
