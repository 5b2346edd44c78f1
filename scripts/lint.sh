# shellcheck shell=bash disable=SC2154
# Part of ./run, which sets root, build and cores: every linter over every file that git knows or
# would add. All of them run, so that one pass shows all findings.

# sources PATTERN...: fails if there are none, since a linter is content with no files.
sources() {
    git ls-files -z --cached --others --exclude-standard -- "$@" | grep -z . ||
        { echo "lint: git lists no $*" >&2 && return 1; }
}

lint_format() {
    sources '*.c' '*.h' '*.cpp' '*.hpp' | xargs -0 clang-format --dry-run --Werror
}

# The benchmark's peers can be parsed only once `./run bench` has fetched their headers, the
# Fortran binding only with a Fortran compiler's, and the connector only with a recent HDF5.
parsable_sources() {
    local file commands
    commands=$(<"$build/compile_commands.json") || return
    while IFS= read -rd '' file; do
        if [[ $file == bench/peers/* || $file =~ ^(bindings/(fortran|hdf5)|tests/connector)/ ]] &&
            [[ $commands != *"$file"* ]]; then
            echo "clang-tidy leaves out $file: its library is not installed" >&2
        else
            printf '%s\0' "$file"
        fi
    done
}

lint_tidy() {
    # clang-tidy falls back on its own few checks if it cannot read a .clang-tidy.
    local folder
    for folder in . tests; do
        [[ $(clang-tidy --list-checks "$folder/any.c" -- 2>&1) == Enabled*bugprone-* ]] ||
            { echo "lint: clang-tidy cannot use $folder/.clang-tidy" >&2 && return 1; }
    done
    # One file a process: the analyzer's va_list check misfires on every file after the first.
    # Any file in C++ takes ten seconds, so one that includes all the C++ headers stands for them.
    sources '*.c' examples/cxx/heat.cpp | parsable_sources |
        xargs -0 -n 1 -P "$cores" clang-tidy --quiet -p "$build" 2>&1 |
        sed '/^[0-9]* warnings\{0,1\} generated\.$/d'
}

# No build on x86 sees what these files hold for other processors.
lint_arm() {
    sources '*.c' ':!tests/' | xargs -0 grep -lZE '__x86_64__|__SSE2__' |
        xargs -0 clang --target=aarch64-linux-gnu -fsyntax-only -std=c11 -D_GNU_SOURCE -Werror \
            -I. -Iinclude -isystem /usr/aarch64-linux-gnu/include
}

lint_layers() {
    sources '*.c' '*.h' '*.cpp' '*.hpp' ':!tests/' | xargs -0 python3 scripts/check_layers.py
}

lint_shell() {
    sources run .ci/run '*.sh' | xargs -0 shellcheck --external-sources
}

lint_python() {
    local status=0
    make_venv || return
    sources '*.py' | xargs -0 "$venv/bin/python" -m ruff check --quiet || status=1
    sources '*.py' | xargs -0 "$venv/bin/python" -m ruff format --quiet --diff || status=1
    sources '*.py' ':!tests/' | xargs -0 "$venv/bin/python" -m mypy || status=1
    return "$status"
}

lint() {
    local check failed=()
    cd "$root" || return
    for check in format layers arm shell python tidy; do
        echo "lint: $check"
        "lint_$check" || failed+=("$check")
    done
    ((${#failed[@]} == 0)) || die "lint failed: ${failed[*]}"
    echo "lint: clean"
}
