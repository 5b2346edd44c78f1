# shellcheck shell=bash disable=SC2154
# Part of ./run, which sets root, build and cores: holds this tree to both promises of
# compatibility, against a release that it builds from the repository's history.

first_release=f3cdbd6

# check_release [COMMIT]
check_release() {
    local commit tree
    commit=$(git -C "$root" rev-parse --short --verify --quiet "${1:-$first_release}^{commit}") ||
        die "this repository's history has no commit ${1:-$first_release}"
    tree=$root/.deps/release-$commit
    compile "$build"
    make_venv || die "cannot make the Python environment"
    if [[ ! -d $tree ]]; then
        mkdir -p "$tree.part"
        git -C "$root" archive "$commit" | tar -x -C "$tree.part"
        mv "$tree.part" "$tree"
    fi
    cmake -S "$tree" -B "$tree/build" --log-level=NOTICE
    cmake --build "$tree/build" --parallel "$cores"
    run_python -B "$root/tests/frozen/check_release.py" "$tree" "$build"
}
