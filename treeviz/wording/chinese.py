"""treeviz's own words in simplified Chinese, by their English."""

PHRASES: dict[str, str] = {}
