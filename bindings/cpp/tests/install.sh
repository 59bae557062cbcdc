#!/bin/sh
# Installs osre outside the checkout in every supported way, and runs an example against each.
set -eu
for tool in cmake pkg-config git readelf "${CXX:-c++}"; do
  command -v "$tool" >/dev/null || { echo "SKIPPED: the C and C++ installs, since $tool is absent"; exit 0; }
done
root=$PWD
work=$(mktemp -d)
trap 'status=$?; [ $status -eq 0 ] || cat "$work/log" >&2; rm -rf "$work"' EXIT
exec 3>&1 >"$work/log"
cp -R bindings/cpp/tests/consumer examples/cpp/intervals.cpp "$work"
awk '$0 == "```" && found { exit } found; $0 == "```c" { found = 1 }' docs/c.md >"$work/first.c"

# consume NAME LANGUAGE SOURCE OPTIONS...
consume() {
  build=$work/$1 language=$2 source=$work/$3
  shift 3
  cmake -S "$work/consumer" -B "$build" -DLANGUAGE="$language" -DSOURCE="$source" "$@"
  cmake --build "$build"
  "$build/program" | grep p_holm
}

make install DESTDIR="$work/staged" PREFIX="/opt/first place"
mv "$work/staged/opt/first place" "$work/moved"
readelf -d "$work/moved/lib/libosre.so" | grep 'SONAME.*libosre\.so\.[0-9]'
consume found-cpp CXX intervals.cpp -DCMAKE_PREFIX_PATH="$work/moved"
consume found-c C first.c -DCMAKE_PREFIX_PATH="$work/moved"

export PKG_CONFIG_PATH="$work/moved/lib/pkgconfig"
# shellcheck disable=SC2046
${CC:-cc} "$work/first.c" -o "$work/shared" $(pkg-config --cflags --libs osre)
LD_LIBRARY_PATH=$work/moved/lib "$work/shared" | grep p_holm
rm "$work"/moved/lib/libosre.so*
# shellcheck disable=SC2046
${CC:-cc} "$work/first.c" -o "$work/static" $(pkg-config --static --cflags --libs osre)
"$work/static" | grep p_holm

cmake -S "$root" -B "$work/top" -DOSRE_CARGO_TARGET_DIR="$CARGO_TARGET_DIR"
cmake --build "$work/top"
cmake --install "$work/top" --prefix "$work/by cmake"
consume found-again C first.c -DCMAKE_PREFIX_PATH="$work/by cmake"

# This builds the last commit. Its own folder keeps the dependencies built from run to run.
consume fetched CXX intervals.cpp -DREPOSITORY="file://$root" -DREVISION="$(git rev-parse HEAD)" \
  -DOSRE_CARGO_TARGET_DIR="$CARGO_TARGET_DIR/fetched"
echo "C and C++ installs: ok" >&3
