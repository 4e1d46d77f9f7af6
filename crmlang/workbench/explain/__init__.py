"""Why a record matches or not: its best match, its nearest miss, or the site that lacks hits."""
