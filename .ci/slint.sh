#!/usr/bin/env bash
# Runs Scilab's linter on the given files, and fails on any finding that is not named below.
set -euo pipefail
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cp "$(dirname "$0")/slint.xml" "$work/rules.xml"
mkdir "$work/code"
# slint passes over any file that does not end in .sci.
for file; do cp "$file" "$work/code/${file//\//-}.sci"; done

cd "$work"
timeout 300 scilab-cli -nb -quit -e 'slint(pwd() + "/code", pwd() + "/rules.xml", pwd() + "/found.xml")' </dev/null
# The driver stands in for these two on purpose, and slint has no way to allow one line.
intended='Redefinition of a library function: (do_eval|scicos_workspace_init)\.'
findings=$(grep -c '<Result>' found.xml || true)
allowed=$(grep -cE "$intended" found.xml || true)
if ! grep -q '</SLintResult>' found.xml || ((findings > allowed)); then
  cat found.xml
  exit 1
fi
