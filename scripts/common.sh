# shellcheck shell=bash
# What ./run and .ci/run share: the folders, building, and the other scripts here.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
build=$root/build
cores=$(nproc 2>/dev/null || getconf _NPROCESSORS_ONLN)

# shellcheck source=scripts/packages.sh
source "$root/scripts/packages.sh"
# shellcheck source=scripts/blosc2.sh
source "$root/scripts/blosc2.sh"
# shellcheck source=scripts/python.sh
source "$root/scripts/python.sh"
# shellcheck source=scripts/lint.sh
source "$root/scripts/lint.sh"
# shellcheck source=scripts/peers.sh
source "$root/scripts/peers.sh"
# shellcheck source=scripts/connector.sh
source "$root/scripts/connector.sh"
# shellcheck source=scripts/tests.sh
source "$root/scripts/tests.sh"
# shellcheck source=scripts/releases.sh
source "$root/scripts/releases.sh"
# shellcheck source=scripts/fuzz.sh
source "$root/scripts/fuzz.sh"
# shellcheck source=scripts/wheel.sh
source "$root/scripts/wheel.sh"
# shellcheck source=scripts/paraview.sh
source "$root/scripts/paraview.sh"

die() {
    echo "run: $*" >&2
    exit 1
}

# configure FOLDER [CMAKE OPTIONS]
configure() {
    local folder=$1
    shift
    note_settings "$folder" "$@"
    need_packages build
    need_blosc2
    if has ninja; then
        export CMAKE_GENERATOR=${CMAKE_GENERATOR:-Ninja} # a configured folder keeps its own
    fi
    cmake -S "$root" -B "$folder" --log-level=NOTICE -DTUFF_WERROR="${TUFF_WERROR:-OFF}" "$@"
}

# compile FOLDER [CMAKE OPTIONS]
compile() {
    configure "$@"
    cmake --build "$1" --parallel "$cores"
}
