#!/bin/sh
# install.sh RELEASE PREFIX: installs what cargo built in RELEASE, on a system with ELF libraries.
# No installed file names the prefix, so it can be moved.
set -eu
release=$1
prefix=$2
root=$(dirname "$0")/..
version=$(sed -n 's/^version = "\(.*\)"$/\1/p' "$root/Cargo.toml")
soname=libosre.so.${version%%.*}
lib=$prefix/lib
umask 022

install -d "$prefix/include" "$lib/pkgconfig" "$lib/cmake/osre"
install -m 644 "$root/include/osre.h" "$root/include/osre.hpp" "$prefix/include"
install -m 644 "$release/libosre.a" "$lib"

# Cargo's shared library has no SONAME, so the same code is linked again with one.
# shellcheck disable=SC2086
${CC:-cc} ${LDFLAGS:-} -shared -o "$lib/libosre.so.$version" -Wl,-soname,"$soname" \
  -Xlinker --version-script="$root/packaging/exports.map" -Wl,--gc-sections,--strip-debug,-z,relro,-z,now \
  -Wl,--whole-archive "$release/libosre.a" -Wl,--no-whole-archive -pthread -ldl -lm
ln -sf "libosre.so.$version" "$lib/$soname"
ln -sf "$soname" "$lib/libosre.so"

fill() {
  sed "s/@VERSION@/$version/g; s/@SONAME@/$soname/g" "$root/packaging/$1.in" >"$2/$1"
}
fill osre.pc "$lib/pkgconfig"
fill osreConfig.cmake "$lib/cmake/osre"
fill osreConfigVersion.cmake "$lib/cmake/osre"
