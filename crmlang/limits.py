"""Sizes past which input is refused. `docs/limits.md` lists them for users."""

SPEC_BYTES = 8_000_000
SPEC_LINES = 200_000
SPEC_COLUMNS = 50_000
TEXT_FILE_BYTES = 500_000_000  # motif files, backgrounds, id lists
USE_DEPTH = 16
SYNTAX_ERRORS = 20  # reported in one run

MOTIF_WIDTH = 200
MARKOV_ORDER = 5
LENGTH = 10**10  # any distance, in bases

SITES = 16
MODULE_LINES = 100
COPIES = 200  # N in `N of`
COPY_STATES = 100_000  # product of N + 1 over a module's `N of` sites
CHAIN_CELLS = 1 << 28  # that product, times those sites' hits within one span
LISTED_SITES = 4_000_000  # sites that `--all` may list from one stretch of input

DISCOVERED = 100  # motifs
