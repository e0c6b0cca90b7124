#!/usr/bin/env bash
# Builds apolom-VERSION-TARGET.tar.gz in the given folder: both programs, man pages, completions and the manual.
set -euo pipefail
out=$(realpath "${1:?give the folder for the archive}")
cd "$(dirname "$0")/.."

stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT
root=$stage/apolom
cargo install --locked --no-track --path crates/apolom-cli --root "$root"
apolom=$root/bin/apolom

mkdir -p "$out" "$root"/share/{bash-completion/completions,zsh/site-functions,fish/vendor_completions.d,doc/apolom}
"$apolom" man "$root/share/man/man1"
completions() {
  "$apolom" completions bash "${@:2}" >"$root/share/bash-completion/completions/$1"
  "$apolom" completions zsh "${@:2}" >"$root/share/zsh/site-functions/_$1"
  "$apolom" completions fish "${@:2}" >"$root/share/fish/vendor_completions.d/$1.fish"
}
completions apolom
completions instrument --instrument
git ls-files -z README.md LICENSE docs schemas models pipelines | xargs -0 cp --parents -t "$root/share/doc/apolom"

archive=$out/$("$apolom" --version | tr ' ' -)-$(rustc --print host-tuple).tar.gz
tar -czf "$archive" -C "$stage" apolom
echo "$archive"
