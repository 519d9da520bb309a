#!/usr/bin/env bash
# Usage: explain_test.sh REPORT REPORT
set -euo pipefail
(($# == 2))
for report; do
  grep -F tests/rules/explained.rb "$report"
  grep -F unforeseen "$report"
done
