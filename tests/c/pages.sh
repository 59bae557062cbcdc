#!/bin/sh
# pages.sh LANGUAGE COMPILER... -- LIBRARIES...: builds and runs every block of that language in the manual.
set -eu
language=$1
shift
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

for page in README.md docs/*.md; do
  awk -v fence="\`\`\`$language" -v stem="$work/$(basename "$page" .md)" -v suffix="$language" '
    $0 == "```" { file = "" }
    file { print > file }
    $0 == fence { file = stem "-line-" NR "." suffix }' "$page"
done

# Runs the arguments, with the source file in place of `--`.
build() {
  for argument; do
    shift
    if [ "$argument" = -- ]; then set -- "$@" "$source" -o "$work/program"; else set -- "$@" "$argument"; fi
  done
  "$@"
}

for source in "$work"/*."$language"; do
  if ! { build "$@" && "$work/program" >/dev/null; }; then
    echo "the example $(basename "$source") failed" >&2
    exit 1
  fi
done
