#!/usr/bin/env bash
# What stands in two places agrees: the constants of tuff.h, and the examples of the docs.
set -euo pipefail
cd "$(dirname "$0")/../.."

constants() {
    grep -oE 'TUFF_[A-Z0-9_]+ = [0-9]+' "$1" | grep -v TUFF_LOST_
}
# Assigned first, since a failure in <(...) goes unnoticed.
in_c=$(constants include/tuff.h)
in_fortran=$(constants bindings/fortran/tuff.f90)
diff <(echo "$in_c") <(echo "$in_fortran")

examples=$(cat examples/fortran/{minimal,field}.f90)
awk '/^```/ { inside = $0 == "```fortran"; next } inside' docs/reference/fortran.md |
    diff - <(echo "$examples")
