#!/bin/sh
# Puts libosre.a in the current directory, which is src/. OSRE_ARCHIVE names one that is built already.
set -eu

if [ -z "${OSRE_ARCHIVE:-}" ]; then
  command -v cargo >/dev/null || { echo "osre is built with Rust, and cargo is not on the PATH" >&2; exit 1; }
  scratch=$(mktemp -d)
  trap 'rm -rf "$scratch"' EXIT
  target=${CARGO_TARGET_DIR:-$scratch}
  rustc --version
  cargo build --release --locked --lib --manifest-path crate/Cargo.toml --target-dir "$target"
  OSRE_ARCHIVE=$target/release/libosre.a
fi
cp "$OSRE_ARCHIVE" libosre.a
