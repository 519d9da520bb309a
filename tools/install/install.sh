#!/usr/bin/env bash
# Copies the installation into a folder: bazel run //:install -- DIR
set -euo pipefail

if (($# != 2)) || [[ -z $2 || $2 == -* ]]; then
  echo "Usage: bazel run //:install -- DIR" >&2
  exit 2
fi
tree=$PWD/$1
cd "${BUILD_WORKING_DIRECTORY:-.}"
mkdir -p "$2"
# An older version's headers would hide the new ones.
rm -rf "$2/lib/rules_mruby"
cp -RL --remove-destination --no-preserve=mode "$tree"/{bin,lib,share} "$2"
for program in "$tree"/bin/*; do
  chmod +x "$2/bin/${program##*/}"
done
echo "Installed bc2cpp, mruby and mrbc in $(cd "$2" && pwd)/bin"
