#!/usr/bin/env bash
# run.sh BUILD AARCH64_BUILD: the script cases, the examples and `pyre verify` on emulated processors.
set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
native=$1
cross=$2
failures=0
export PYRE_PROFILE=off PYRE_TARGETS=cpu

check() {
    local name=$1 output
    shift
    output=$("$@" 2>&1) && return
    printf 'FAILED %s\n%s\n' "$name" "$output"
    failures=$((failures + 1))
}

# Models print their results with every bit, and those must be this machine's.
same_bits() {
    diff <(PYRE_KERNELS=off "$native/bin/ashvm" "$root/tests/cross/bits.ash" 2>&1 || echo failed here) \
        <(PYRE_KERNELS=always "$@" "$root/tests/cross/bits.ash" 2>&1 | grep -v '^note: .* on one core')
}

# on NAME BUILD JIT EMULATOR...
on() {
    local name=$1 build=$2 jit=$3 output count=0 before=$failures
    shift 3
    for output in "$root"/tests/cases/*/*.out; do
        check "$name: $output" "$native/tests/bin/run_case" "$jit" "${output%.out}" "$@" "$build/bin/ashvm"
        count=$((count + 1))
    done
    check "$name: the same bits" same_bits "$@" "$build/bin/ashvm"
    check "$name: pyre verify" "$@" "$build/bin/pyre" verify --max-work 20
    echo "$name: $count cases, the same bits and pyre verify; $((failures - before)) failed"
}

on "AArch64" "$cross" off qemu-aarch64 -L /usr/aarch64-linux-gnu
on "x86-64 without AVX" "$native" always qemu-x86_64 -cpu Nehalem
((failures == 0))
