#!/usr/bin/env bash
# Usage: expect_symbols.sh PROGRAM +PRESENT... -ABSENT...
set -euo pipefail
"$1"
for symbol in "${@:2}"; do
  found=-
  if grep -qaF "${symbol:1}" "$1"; then found=+; fi
  [[ $found == "${symbol:0:1}" ]] || { echo "$1: got $found${symbol:1}, want $symbol"; exit 1; }
done
