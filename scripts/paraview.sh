# shellcheck shell=bash disable=SC2154
# Part of ./run, which sets root, build and cores: loads the reader in the real ParaView.

# PVPYTHON is a command to use, such as "mpiexec -n 4 pvbatch". The default is conda-forge's, since
# installing Debian's would make Open MPI the system's MPI.
test_in_paraview() {
    local command folder=$build/paraview
    read -ra command <<<"${PVPYTHON:-}"
    if ((${#command[@]} == 0)); then
        need_pinned paraview paraview=5.11
        command=("$root/.deps/paraview/bin/pvpython")
    fi
    if [[ -z ${DISPLAY:-} ]]; then
        has xvfb-run || apt_install xvfb xauth libgl1-mesa-dri libglx-mesa0 ||
            die "ParaView needs a display, or xvfb-run"
        command=(xvfb-run --auto-servernum -s "-noreset -screen 0 1280x1024x24" "${command[@]}")
    fi
    configure "$build" >&2
    cmake --build "$build" --parallel "$cores" --target tuff tuff_command tuff_convert >&2
    rm -rf "$folder"
    mkdir "$folder"
    "$build/bin/tuff" convert "$root/examples/data/warpx3d_h5_000060.h5" "$folder/warpx.tuff"
    TUFF_LIBRARY=$(echo "$build"/lib*/libtuff.so) PYTHONDONTWRITEBYTECODE=1 "${command[@]}" \
        "$root/tests/interop/in_paraview.py" "$root/bindings/python/tuff/paraview/tuff_reader.py" \
        "$folder/warpx.tuff" "$folder/paraview.png"
}
