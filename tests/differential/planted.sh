#!/usr/bin/env bash
# Shows that the checking mode and the tester catch a wrong fact.
# Usage: planted.sh DIFFTEST INSTALLATION
set -euo pipefail

# A C++ compiler that first narrows one proven range of each program to its least value.
cat >"$TEST_TMPDIR/planting" <<'END'
#!/usr/bin/env bash
awk '/^#define main/ { planted = 0 }
  !planted && /confirm_range\(/ { planted = 1; sub(/, [^,]*\);$/, ", " $3 ");") }
  { print }' FS=', ' quick.cc >planted.cc
mv planted.cc quick.cc
exec c++ "$@"
END
chmod +x "$TEST_TMPDIR/planting"

# So few programs leave some switch idle, so the exit status says nothing.
try() { "$1" -installation "$2" -flags --check -count 8 -optimised 0 -disabled 0 -shrink 0s "${@:3}" 2>&1 || true; }

try "$@" >"$TEST_TMPDIR/sound"
grep "^8 of 8 programs agree" "$TEST_TMPDIR/sound"
try "$@" -quick "$TEST_TMPDIR/planting" >"$TEST_TMPDIR/planted"
grep "compiled differs from interpreted" "$TEST_TMPDIR/planted"
grep "wrong fact" "$TEST_TMPDIR/planted"
