version: "2"
run:
  build-tags: [workspace]
linters:
  default: standard
  exclusions:
    # Leaves out unchecked errors of Close, Remove and printing.
    presets: [std-error-handling]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
