#!/usr/bin/env bash
# Installs the committed source in each of the three ways, and runs the main job with each outside the checkout.
# Needs Python with venv, and Scilab. It builds the release, so it is not part of the tests.
set -euo pipefail
repository=$(realpath "$(dirname "$0")/..")
export CARGO_TARGET_DIR=${CARGO_TARGET_DIR:-$repository/target}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

tar -xzf "$("$repository/packaging/archive.sh" .)"
python3 -m venv wheel
wheel/bin/pip wheel --quiet "$repository"
wheel/bin/pip install --quiet ./apolom-*.whl asammdf pandas pytest
wheel/bin/pytest -q -p no:cacheprovider "$repository/tests/python/test_one_spec.py"
# From nothing, so that only what is committed counts.
CARGO_TARGET_DIR=$work/target cargo install --locked --git "file://$repository" apolom-cli --root git

for way in apolom wheel git; do
  mkdir "try-$way"
  cp "$repository"/models/boiler/{boiler.slx,mapping.toml} "try-$way"
  (cd "try-$way" && "../$way/bin/instrument" boiler.slx --map mapping.toml &&
    "../$way/bin/apolom" verify boiler.slx boiler_instrumented.slx)
done
