#!/usr/bin/env bash
# run_examples.sh BUILD: runs the manual's examples as a user who has installed that build would.
set -euo pipefail
root=$(cd "$(dirname "$0")/../.." && pwd)
# shellcheck source=scripts/python.sh
source "$root/scripts/python.sh"
if [[ ! -e $venv/recipe ]]; then
    echo "skipped: there is no Python environment; ./run test makes it where pip has an index"
    exit 77
fi

export PREFIX=$1/tests/manual/prefix SOURCE=$root
rm -rf "$PREFIX"
"$CMAKE" --install "$1" --prefix "$PREFIX" >/dev/null
export PATH=$PREFIX/bin:$PATH PKG_CONFIG_PATH=$PREFIX/$LIBDIR/pkgconfig CMAKE_PREFIX_PATH=$PREFIX
export TUFF_LIBRARY=$PREFIX/$LIBDIR/libtuff.so PYTHONPATH=$root/bindings/python
export MPLBACKEND=agg OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 LC_ALL=C.UTF-8
exec_python -B "$root/tests/manual/run_examples.py" "$root"
