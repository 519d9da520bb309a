#!/usr/bin/env bash
# Passes if a command succeeds and prints exactly what a file holds.
# Usage: expect_output.sh FILE COMMAND [ARG...]
set -euo pipefail
"${@:2}" | diff -u --text --label expected --label actual "$1" -
