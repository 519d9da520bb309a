"""Regexp, MatchData, StringScanner and the String methods that take a pattern, on PCRE2."""

REPLACES = []

LIBRARIES = [
    "pcre2",
    "utf8proc",
]
