#!/usr/bin/env bash
# test_restart.sh TUFF EXAMPLE MPIEXEC NUMPROC_FLAG
# A job that is killed twice, loses a checkpoint and changes its ranks ends like an undisturbed one.
set -euo pipefail
tuff=$1 example=$2 mpiexec=("$3" "$4")
examples=$(cd "$(dirname "$0")" && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

run() {
    "${mpiexec[@]}" "$1" "$example" "${@:2}" >log 2>&1
}

expect() {
    grep -qF -- "$1" log || { echo "expected '$1' in:" && cat log && exit 1; }
}

run_until_killed() {
    if run "$1" job.tuff job.result "$2"; then
        echo "the job was not killed" && exit 1
    fi
}

run 1 calm.tuff calm.result
expect "20000 stars"

run_until_killed 4 90
"$tuff" status job.tuff >log
expect "not closed"
"$tuff" ls -D job.tuff stars >log
expect "block 3: [null"

# Cuts rank 1's part of the last checkpoint off, and so spoils no other.
last=$(printf '%s\n' job.tuff/meta.* | sort -V | tail -n 1)
truncate -s -4096 "${last/meta/data}.1"
if "$tuff" verify job.tuff >log; then
    echo "the damage was not found" && exit 1
fi
expect "last good step: 6"

run_until_killed 3 110
expect "resuming at tick 70, from step 6 of 8"
run 2 job.tuff job.result
expect "resuming at tick 100, from step 9 of 10"
cmp calm.result job.result
"$tuff" verify job.tuff >log
expect "last good step: 11"
"$tuff" prune job.tuff --keep-last 1 >log
expect "Deleted 4 steps, and kept 1."

# campaign.sh runs here with stand-ins for Slurm's commands.
mkdir bin
ln -s "$tuff" bin/tuff
ln -s "$example" example_restart
printf '#!/bin/sh\necho 42\n' >bin/sbatch
printf '#!/bin/sh\necho cancelled "$@"\n' >bin/scancel
printf '#!/bin/bash\nexec %q %q 2 "$@" %s\n' "${mpiexec[@]}" "\$TICK" >bin/srun
chmod +x bin/s*
submit() {
    TICK=$1 PATH=$PWD/bin:$PATH "$examples/campaign.sh" >log 2>&1
}
submit 50
if grep cancelled log || submit 50; then
    echo "only a job that gets no further should fail and cancel the next" && exit 1
fi
expect "cancelled 42"
submit 0
expect "The run is complete."
cmp calm.result stars.result
