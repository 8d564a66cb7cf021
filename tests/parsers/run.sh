#!/usr/bin/env bash
# run.sh BUILD_FOLDER [SECONDS] [TARGET]: gives each parser, or one, to libFuzzer for so long.
# The corpus grows in BUILD_FOLDER/corpus from run to run, and failing inputs stay in BUILD_FOLDER/findings.
set -euo pipefail

build=$1
shift
seconds=60
if [[ ${1:-} =~ ^[1-9][0-9]*$ ]]; then
    seconds=$1
    shift
fi
fuzzer=$build/tests/bin/fuzz_parser
mapfile -t targets < <(env -u ASH_FUZZ_TARGET "$fuzzer")
if (($#)); then
    if [[ $# != 1 || " ${targets[*]} " != *" $1 "* ]]; then
        echo "dev: fuzz --parsers takes a number of seconds, and then one of: ${targets[*]}" >&2
        exit 2
    fi
    targets=("$1")
fi

status=0
mkdir -p "$build/findings"
for target in "${targets[@]}"; do
    corpus=$build/corpus/$target
    log=$build/findings/$target.log
    mkdir -p "$corpus"
    if ASH_FUZZ_TARGET=$target ASH_FUZZ_SEEDS=$corpus UBSAN_OPTIONS=print_stacktrace=1 "$fuzzer" "$corpus" \
        -max_total_time="$seconds" -max_len=8192 -len_control=20 -timeout=10 -artifact_prefix="$build/findings/$target-" \
        >"$log" 2>&1; then
        echo "$target: nothing found. $(tail -n 1 "$log")"
    else
        status=1
        grep -av '^#[0-9]' "$log" | tail -n 60
        echo "$target: FAILED. To repeat: ASH_FUZZ_TARGET=$target $fuzzer $build/findings/$target-HASH"
    fi
done
exit $status
