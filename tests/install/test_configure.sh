#!/usr/bin/env bash
# What shows without compiling: what a parent project gets, and what a missing feature does.
# shellcheck source=tests/install/checks.sh
source "$(dirname "$0")/checks.sh"

parent=("$CMAKE" -S "$here/parent" -B parent)
expect 'STATIC_LIBRARY with tuff_core;tuff;tuff_mpi and fortran.' "${parent[@]}"
expect 'SHARED_LIBRARY with tuff_core;tuff;tuff_mpi and fortran;tools.' "${parent[@]}" \
    -DBUILD_SHARED_LIBS=ON -DTUFF_TOOLS=ON -DTUFF_HDF5=OFF

# Nothing that is optional can be found here.
bare=("$CMAKE" -S "$here/../.." -B bare -DBUILD_SHARED_LIBS=OFF -DCMAKE_Fortran_COMPILER=NOTFOUND
    -DCMAKE_DISABLE_FIND_PACKAGE_{MPI,HDF5}"=ON" -DCMAKE_FIND_ROOT_PATH="$scratch/nothing"
    -DCMAKE_FIND_ROOT_PATH_MODE_INCLUDE=ONLY)
missing=$("${bare[@]}" 2>&1 | sed -n 's/^tuff: building without \(TUFF_[A-Z0-9]*\).*/\1/p')
for option in TUFF_{MPI,HDF5,ZFP,BZIP2,BLOSC2,ZIP,PACK,CURL,FORTRAN}; do
    holds "$option" "$missing"
done
for option in $missing; do
    expect_failure "$option is on, but it needs" "${bare[@]}" -U 'TUFF_*' -D"$option"=ON
done
expect_failure 'needs the tuff command' "${bare[@]}" -U 'TUFF_*' -DTUFF_TOOLS=OFF -DTUFF_PACK=ON

# A folder that release 1.0.0 configured.
echo 'set(TUFF_ZFP ON CACHE BOOL "Use ZFP if it is found")' >released.cmake
expect 'building without TUFF_ZFP' "${bare[@]}" -U 'TUFF_*' -C released.cmake
expect 'TUFF_FEATURES="\"blosc lorenzo\""' sed 's/\\\(.\)/\1/g' bare/compile_commands.json

# The manual and the Spack recipe know every feature.
recipe=$(<"$here/../../packaging/spack/spack_repo/tuff/packages/tuff/package.py")
features=$(sed -n 's/^tuff_feature(\([A-Z0-9]*\) .*/\1/p' "$here/../../cmake/Options.cmake")
for feature in $features; do
    expect '|' grep "^| \`TUFF_$feature\` |" "$here/../../docs/tasks/install.md"
done
wanted=$(grep -vx tests <<<"${features,,}" | sort)
diff <(echo "$wanted") <(grep -oP '^    variant\("\K(?!shared)\w+' <<<"$recipe" | sort)
diff <(echo "$wanted") <(sed -n '/^FEATURES = /,/)$/p' <<<"$recipe" | grep -oP '"\K\w+(?=")' | sort)
