# shellcheck shell=bash disable=SC2154
# Part of ./run, which sets root, build and cores: builds the manylinux wheel, and tries it.
# Its compiler and libraries are conda-forge's, which are made for an old glibc.

wheel_glibc=2.28 # RHEL 8's
wheel_tools=$root/.deps/wheel
wheel_blosc2=$wheel_tools/lib/python3.12/site-packages/blosc2
# libarchive without LZO, which is under the GPL, and its libxml2 without the 30 MB of ICU.
# Of libcurl only the headers are used, and of zlib-ng only the licence.
wheel_libraries=(blosc=1.21 xxhash=0.8 zfp=1.0 bzip2=1.0 libzip=1 "libarchive=3.8=lgpl*"
    "libxml2-16=2.15=hbdfff7e*" libdeflate=1 libcurl zlib-ng)

need_wheel_tools() {
    [[ $(uname -m) == x86_64 ]] || die "the wheel is made on x86-64 only; here, use pip install ."
    need_pinned wheel "${wheel_libraries[@]}" gcc=14 "sysroot_linux-64=$wheel_glibc" cmake ninja \
        pkg-config python=3.12 pip scikit-build-core auditwheel=6 patchelf wheel bubblewrap
    # C-Blosc2 comes from its makers' wheel, where zlib-ng is inside it. conda-forge's loads
    # zlib-ng, whose symbols auditwheel takes for those of too new a zlib (pypa/auditwheel#613).
    "$wheel_tools/bin/python" -I -m pip install --quiet --root-user-action=ignore --no-deps \
        --only-binary :all: blosc2==4.18.0
}

# libzip and libarchive bring a libcrypto. In a command its symbols would come before those of the
# system's, and the system's libcurl would then run TLS on a mixture of two releases of OpenSSL.
hide_libcrypto() {
    local libraries=$1 names=$2
    nm --dynamic --defined-only --without-symbol-versions "$libraries"/libcrypto-* |
        awk '$2 != "A" { print $3, "tuff_" $3 }' >"$names"
    patchelf --rename-dynamic-symbols "$names" "$libraries"/lib{crypto,zip,archive}-*
}

# Leaves the wheel in dist/.
build_wheel() (
    need_wheel_tools
    local folder=$build-wheel
    local features=(--config-settings=cmake.define.TUFF_{ZFP,BZIP2,BLOSC2,ZIP,PACK,CURL}"=ON")
    unset CFLAGS CPPFLAGS LDFLAGS CPATH LIBRARY_PATH LD_LIBRARY_PATH PKG_CONFIG_PATH PYTHONPATH
    export PATH=$wheel_tools/bin:$PATH CC=$wheel_tools/bin/gcc CMAKE_PREFIX_PATH=$wheel_tools \
        BLOSC2_ROOT=$wheel_blosc2 CMAKE_BUILD_PARALLEL_LEVEL=$cores PYTHONNOUSERSITE=1
    rm -rf "$folder"/{plain,repaired,unpacked}
    python -m pip wheel --quiet --no-build-isolation --no-deps --wheel-dir "$folder/plain" \
        --config-settings "build-dir=$folder/cmake" "${features[@]}" "$root"
    LD_LIBRARY_PATH=$wheel_blosc2/lib auditwheel repair --only-plat \
        --plat "manylinux_${wheel_glibc/./_}_x86_64" \
        --wheel-dir "$folder/repaired" "$folder"/plain/*.whl
    wheel unpack --dest "$folder/unpacked" "$folder"/repaired/*.whl
    hide_libcrypto "$folder"/unpacked/*/*.libs "$folder/renamed-symbols"
    python "$root/scripts/add_licences.py" "$wheel_tools" "$folder"/unpacked/*
    mkdir -p "$root/dist"
    rm -f "$root"/dist/tuff_io-*-manylinux_*.whl # those of other versions
    wheel pack --dest-dir "$root/dist" "$folder"/unpacked/*
    auditwheel show "$(built_wheel)"
)

built_wheel() {
    local repaired=("$build"-wheel/repaired/*.whl)
    echo "$root/dist/${repaired[0]##*/}"
}

# test_wheel [CORPUS]
# The tests see a system of RHEL 8's glibc, the three libraries that manylinux promises beside it,
# and a Python. It has no compiler, no shell and no network but its own loopback.
test_wheel() {
    local prefix=$root/.deps/wheel-test wheel corpus library system=()
    wheel=$(built_wheel)
    [[ -f $wheel ]] || die "there is no wheel yet: ./run wheel builds it"
    corpus=$(realpath "${1:-$root/tests/bp/data}")
    need_wheel_tools
    need_pinned wheel-test python=3.12 pip libcurl
    "$prefix/bin/python" -I -m pip install --quiet --root-user-action=ignore --only-binary :all: \
        pytest matplotlib h5py blosc2 zfpy
    for library in libstdc++.so.6 libgcc_s.so.1 libz.so.1; do
        system+=(--ro-bind "$wheel_tools/lib/$library" "/usr/lib64/$library")
    done
    "$wheel_tools/bin/bwrap" --unshare-all --die-with-parent --clearenv \
        --dev /dev --proc /proc --tmpfs /tmp --setenv HOME /tmp --chdir /tmp \
        --ro-bind "$wheel_tools/x86_64-conda-linux-gnu/sysroot/lib64" /lib64 "${system[@]}" \
        --ro-bind "$prefix" /python --ro-bind "$root/tests" /tests --ro-bind "$corpus" /corpus \
        --ro-bind "$wheel" "/dist/${wheel##*/}" \
        /python/bin/python -m pytest -q -p no:cacheprovider -o empty_parameter_set_mark=fail_at_collect \
        /tests/wheel
}
