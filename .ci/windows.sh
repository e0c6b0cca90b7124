#!/usr/bin/env bash
# Lints the workspace for Windows, from Linux. Nothing is linked, so this needs only Rust's library for that target.
set -euo pipefail
cd "$(dirname "$0")/.."
target=x86_64-pc-windows-msvc
version=$(rustc --version | cut -d ' ' -f 2)

flags=()
if [[ ! -d $(rustc --print target-libdir --target $target) ]]; then
  if command -v micromamba >/dev/null; then
    library=$PWD/target/rust-std-windows-$version
    [[ -d $library ]] || micromamba create -qy --no-deps -p "$library" -c conda-forge "rust-std-$target=$version"
    flags=(--config "target.$target.rustflags = ['--sysroot=$library']")
  else
    rustup target add $target
  fi
fi
# The second setting stands in for the build script of mimalloc, which would need a C compiler for Windows.
cargo clippy --workspace --locked --target $target "${flags[@]}" \
  --config "target.$target.mimalloc.rustc-link-lib = []" -- -D warnings
