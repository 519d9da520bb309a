#!/usr/bin/env bash
# Makes a test of any command.
exec "$@"
