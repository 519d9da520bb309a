"""Regexp, MatchData, StringScanner and the String methods that take a pattern, on PCRE2."""

REPLACES = []

LIBRARIES = [
    "pcre2",
    "utf8proc",
]

# Given no Regexp, these do what they did before the gem replaced them.
EXTENDS = [
    "[]",
    "[]=",
    "byteindex",
    "byterindex",
    "index",
    "partition",
    "rindex",
    "rpartition",
    "slice",
    "slice!",
    "split",
    "start_with?",
]
