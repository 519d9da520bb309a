#!/usr/bin/env bash
# Usage: update.sh GENERATED PATH_IN_WORKSPACE
exec install -m 644 "$1" "$BUILD_WORKSPACE_DIRECTORY/$2"
