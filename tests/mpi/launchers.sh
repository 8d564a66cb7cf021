#!/usr/bin/env bash
# launchers.sh host|network BUILD LAUNCHER [SIMULATED_CUDA_FOLDER]
#
# What depends on the launcher: bindings and cards on one host, or a job across two hosts, which are network
# namespaces joined by a cable of their own. BUILD holds bin/ and lib/, with a plugin for that launcher's MPI.
set -euo pipefail
part=$1 build=$2 launcher=$3 cuda=${4:-}

skip() {
    echo "skipped: $1"
    exit 77
}

cores=$(env -u OMP_NUM_THREADS nproc)
((cores > 1)) || skip "it takes two cores to tell bindings apart"
if [[ $part == network && -z ${IN_OWN_NETWORK:-} ]]; then
    apart=(unshare --map-root-user --net --uts --mount)
    "${apart[@]}" ip link add name near type veth peer name far 2>/dev/null || skip "there can be no network namespace here"
    IN_OWN_NETWORK=1 exec "${apart[@]}" "$0" "$@"
fi

folder=$(mktemp -d)
far=
trap '[[ -z $far ]] || kill "$far"; rm -rf "$folder"' EXIT
cd "$folder"
unset OMP_NUM_THREADS OMP_PROC_BIND OMP_PLACES PYRE_THREADS PYRE_TRACE PYRE_KERNELS CUDA_VISIBLE_DEVICES
export PYRE_MPI=on PYRE_TARGETS=cpu PYRE_PROFILE=off ASAN_OPTIONS=detect_leaks=0
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_pml=ob1
ashvm=$build/bin/ashvm
open_mpi=
[[ $("$launcher" --version) != *Open* ]] || open_mpi=yes

cat >threads.ash <<'ASH'
local ranks = has(pyre_info(), "ranks") ? pyre_info().ranks : [pyre_info()];
say join(map(ranks, forge(rank) { yield split(split(rank.devices[1].name, ", ")[1], " ")[0]; }), " ");
ASH
cat >cards.ash <<'ASH'
forge is_card(device) { yield device.usable and starts_with(device.id, "cuda"); }
say join(map(pyre_info().ranks, forge(rank) { yield str(len(filter(rank.devices, is_card))); }), " ");
ASH
cat >model.ash <<'ASH'
local weights = map(range(100000), forge(i) { yield sin(i); });
say monte_carlo_risk(300001, 0.5, 7, forge() { yield random() * weights[floor(random() * 100000)]; });
say sum(map(simulate(20000, 3, forge() { yield [random(), random()]; }), sum));
ASH

failures=0
# expect WHAT OUTPUT LAUNCHER'S WORDS...
expect() {
    local found
    found=$(timeout 60 "$launcher" "${@:3}" 2>errors) || found="status $?: $(cat errors)"
    if [[ $found == "$2" ]]; then
        echo "ok: $1"
    else
        echo "FAILED: $1: '$found', not '$2'"
        failures=$((failures + 1))
    fi
}

expect_one_answer() {
    local alone
    alone=$(PYRE_MPI=off "$ashvm" model.ash)
    PYRE_TARGETS=mpi PYRE_KERNELS=require expect "the other rank gives the bits of one process" "$alone" "$@" "$ashvm" model.ash
}

on_one_host() {
    export UCX_TLS=self,sm OMPI_MCA_btl=^tcp,ofi,uct,openib
    local last
    last=$(grep Cpus_allowed_list /proc/self/status | grep -oE '[0-9]+$')
    expect "a lone rank has every core" "$cores" -n 1 "$ashvm" threads.ash
    OMP_PROC_BIND=true expect "and so under OMP_PROC_BIND" "$cores" -n 1 "$ashvm" threads.ash
    expect "and so behind a script" "$cores" -n 1 sh -c "$ashvm threads.ash; true"
    expect "two ranks halve the cores" "$((cores - cores / 2)) $((cores / 2))" -n 2 "$ashvm" threads.ash
    expect "--bind-to is obeyed" 1 --bind-to hwthread -n 1 "$ashvm" threads.ash
    expect "taskset is obeyed" 1 -n 1 taskset -c "$last" "$ashvm" threads.ash
    OMP_PLACES='threads(1)' OMP_PROC_BIND=true expect "places are obeyed" 1 -n 1 "$ashvm" threads.ash
    if [[ $open_mpi ]]; then
        expect "cores for each rank are obeyed" 1 --use-hwthread-cpus --map-by slot:PE=1 -n 1 "$ashvm" threads.ash
        expect "--cpu-set is obeyed" 1 --use-hwthread-cpus --cpu-set 1 -n 1 "$ashvm" threads.ash
    fi
    expect_one_answer -n 2
    [[ $cuda ]] || return 0

    local rank=(env PYRE_TARGETS=cuda "LD_LIBRARY_PATH=$cuda") script=("$ashvm" cards.ash)
    expect "each rank keeps a card that only it can reach, which both call 0" "1 1" \
        -n 1 "${rank[@]}" CUDA_VISIBLE_DEVICES=0 PYRE_SIMULATED_CUDA=first_card=0 "${script[@]}" : \
        -n 1 "${rank[@]}" CUDA_VISIBLE_DEVICES=0 PYRE_SIMULATED_CUDA=first_card=1 "${script[@]}"
    rank+=(PYRE_SIMULATED_CUDA=devices=3)
    expect "a card that both see goes to one" "1 1" \
        -n 1 "${rank[@]}" CUDA_VISIBLE_DEVICES=0,2 "${script[@]}" : -n 1 "${rank[@]}" CUDA_VISIBLE_DEVICES=0 "${script[@]}"
    expect "a rank that wants no card leaves all to the other" "0 3" \
        -n 1 "${rank[@]}" PYRE_TARGETS=cpu "${script[@]}" : -n 1 "${rank[@]}" "${script[@]}"
}

on_two_hosts() {
    unshare --net --uts sleep 600 &
    far=$!
    while [[ $(readlink "/proc/$far/ns/net") == "$(readlink /proc/$$/ns/net)" ]]; do sleep 0.01; done
    local there=(nsenter --target "$far" --net --uts)
    printf '127.0.0.1 localhost\n10.9.0.1 near\n10.9.0.2 far\n' >hosts
    mount --bind hosts /etc/hosts
    ip link add name cable type veth peer name cable netns "$far"
    local set_up='hostname $0; ip link set lo up; ip address add $1/24 dev cable; ip link set cable up'
    sh -ec "$set_up" near 10.9.0.1
    "${there[@]}" sh -ec "$set_up" far 10.9.0.2
    # The kernel takes up to a second to notice the carrier.
    local await='until ip link show cable | grep -q "state UP"; do sleep 0.05; done'
    timeout 10 sh -c "$await"
    timeout 10 "${there[@]}" sh -c "$await"
    # In place of ssh. Each host has its own view of the network in /sys, and its own shared memory.
    local own_mounts='mount -t sysfs none /sys 2>/dev/null; mount -t tmpfs none /dev/shm'
    printf '#!/bin/bash\nwhile [[ $1 == -* ]]; do shift; done\nexec %s unshare --mount sh -c "%s; ${*:2}"\n' \
        "${there[*]}" "$own_mounts" >remote
    chmod +x remote
    sh -c "$own_mounts"

    export UCX_TLS=self,tcp UCX_NET_DEVICES=cable OMPI_MCA_btl=self,tcp
    local job=(-launcher rsh -launcher-exec "$folder/remote" -hosts near,far -n 2)
    [[ -z $open_mpi ]] || job=(--mca plm_rsh_agent "$folder/remote" --host near,far -n 2)
    expect "each rank has its whole host" "$cores $cores" "${job[@]}" "$ashvm" threads.ash
    expect "--bind-to is obeyed on both" "1 1" --bind-to hwthread "${job[@]}" "$ashvm" threads.ash
    [[ -z $open_mpi ]] || expect "cores for each rank are obeyed on both" "1 1" \
        --use-hwthread-cpus --map-by node:PE=1 "${job[@]}" "$ashvm" threads.ash
    expect_one_answer "${job[@]}"
    local sent
    sent=$(awk '$1 == "cable:" { print $10 }' /proc/net/dev)
    ((sent > 800000)) || { echo "FAILED: only $sent bytes crossed the cable"; failures=$((failures + 1)); }
}

if [[ $part == network ]]; then on_two_hosts; else on_one_host; fi
((failures == 0))
