# shellcheck shell=bash disable=SC2034
# What the scripts of this suite share. It leaves them in an empty folder.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
examples=$here/../../examples
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch" || exit
unset LD_LIBRARY_PATH DESTDIR

# holds TEXT OUTPUT: whatever the line breaks, since CMake wraps its messages.
holds() {
    if [[ $(tr -s ' \n' ' ' <<<"$2") != *"$1"* ]]; then
        echo "expected '$1' in: $2" >&2
        exit 1
    fi
}

# expect TEXT COMMAND...
expect() {
    local output
    output=$("${@:2}" 2>&1) || { echo "${*:2} failed: $output" >&2 && exit 1; }
    holds "$1" "$output"
}

# expect_failure TEXT COMMAND...
expect_failure() {
    local output
    ! output=$("${@:2}" 2>&1) || { echo "${*:2} succeeded: $output" >&2 && exit 1; }
    holds "$1" "$output"
}

# install_and_move BUILD: sets prefix.
install_and_move() {
    "$CMAKE" --install "$1" --prefix "$scratch/first" >/dev/null
    prefix="$scratch/moved prefix"
    mv first "$prefix"
}

# build_with_pkg_config COMPILER PACKAGE SOURCE PROGRAM [FLAG OF PKG-CONFIG]
build_with_pkg_config() {
    local flags
    flags=$(PKG_CONFIG_PATH=$prefix/$LIBDIR/pkgconfig pkg-config --cflags --libs "${@:5}" "$2")
    xargs "$1" "$3" -o "$4" <<<"${CFLAGS:-} $flags" # xargs undoes pkg-config's escapes
}
