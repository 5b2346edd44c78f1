#!/usr/bin/env bash
# The Fortran module's constants are those of tuff.h.
set -euo pipefail
cd "$(dirname "$0")/../.."

constants() {
    grep -oE 'TUFF_[A-Z0-9_]+ = [0-9]+' "$1" | grep -v TUFF_LOST_
}
# Assigned first, since a failure in <(...) goes unnoticed.
in_c=$(constants include/tuff.h)
in_fortran=$(constants bindings/fortran/tuff.f90)
diff <(echo "$in_c") <(echo "$in_fortran")
