#!/bin/sh
# Reruns the fixtures on emulated processors without AVX-512 and without AVX, and compares every number.
set -eu
if [ "$(uname -m)" != x86_64 ] || ! command -v qemu-x86_64 >/dev/null; then
  echo "SKIPPED: the portable kernels, which need qemu-x86_64 on an x86-64 machine"
  exit 0
fi
for processor in Nehalem Haswell; do
  folder=build/fixtures-$processor
  mkdir -p "$folder"
  (cd "$folder" && qemu-x86_64 -cpu "$processor" ../tests/fixtures 2>qemu.log)
  for file in build/fixtures/*.csv; do
    paste -d, "$file" "$folder/${file##*/}" | awk -F, -v file="$file" '
      function size(value) { return value < 0 ? -value : value }
      { for (k = 1; k <= NF / 2; k++) {
          a = $k; b = $(k + NF / 2)
          if (a "" == b "" || (a ~ /nan/ && b ~ /nan/)) continue
          if (a b ~ /nan/ || size(a - b) > 1e-6 * size(a) + 1e-9) { print file ", line " NR ": " a " against " b; exit 1 }
      } }'
  done
done
echo "portable kernels: ok"
