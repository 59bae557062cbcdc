#!/bin/sh
# memcheck.sh STATUS PROGRAM...: the program must exit with STATUS, with no bad access and no leak.
wanted=$1
shift
if command -v valgrind >/dev/null; then
  # Rust's standard library keeps a few blocks for each calling thread, to which it holds inner pointers.
  set -- valgrind --quiet --error-exitcode=99 --leak-check=full --errors-for-leak-kinds=definite,indirect "$@"
else
  echo "SKIPPED: the memory check of $1, since valgrind is absent"
fi
output=$("$@" 2>&1)
status=$?
if [ "$status" -ne "$wanted" ]; then
  printf '%s\n%s: exit status %s, not %s\n' "$output" "$*" "$status" "$wanted" >&2
  exit 1
fi
