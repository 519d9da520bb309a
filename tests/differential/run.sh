#!/usr/bin/env bash
# Compares a few random programs, compiled and interpreted.
# Usage: run.sh DIFFTEST INSTALLATION
set -euo pipefail
exec "$1" -installation "$2" -seed 1 -count 100 -shrink 0s -failures "$TEST_UNDECLARED_OUTPUTS_DIR"
