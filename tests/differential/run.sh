#!/usr/bin/env bash
# Compares a few random programs, compiled and interpreted.
# Usage: run.sh DIFFTEST INSTALLATION
set -euo pipefail
ln -s "$PWD/$2/bin" "$TEST_TMPDIR/bin"
export PATH=$TEST_TMPDIR/bin:$PATH XDG_CACHE_HOME=$TEST_TMPDIR
exec "$1" -interpreter mruby -build 'bc2cpp build --verify -o {binary} {source}' -seed 1 -count 4 -shrink 0s -failures "$TEST_UNDECLARED_OUTPUTS_DIR"
