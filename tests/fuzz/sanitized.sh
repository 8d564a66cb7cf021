#!/usr/bin/env bash
# sanitized.sh BUILD [SEED]: every engine in a build with sanitizers, with and without collector stress.
# A seed picks a sample of the script cases, and makes the rounds of random programs short.
set -euo pipefail

build=$1
seed=${2:-}
status=0

export UBSAN_OPTIONS=print_stacktrace=1

# Each case is three tests in a row, so a stride of seven takes the engines in turn.
stride=7
cases=()
if [[ -n $seed ]]; then
    cases=(--tests-information "$((seed % stride + 1)),,$stride")
    rounds=("--jit 100" "--kiln 20" "--ir 100" "--vector 10" "--portable 5")
else
    rounds=("1" "--jit 1000" "--kiln 100" "--ir 1000" "--vector 50" "--portable 25" "--cuda 10" "--vulkan 10" "--kernels 1")
fi

# Lavapipe loses some memory of its own. On AMD processors one block comes from realloc, and the driver is
# unloaded before the report could name it. So only the rounds that need Vulkan get a driver and these excuses.
printf 'leak:%s\n' libvulkan_lvp.so '^__interceptor_realloc$' >"$build/known-leaks"
run_round() {
    local setting=VK_ICD_FILENAMES=/nonexistent text code
    [[ $2 != --vulkan && $2 != --kernels ]] || setting=LSAN_OPTIONS=suppressions=$1/known-leaks:print_suppressions=0
    text=$(env "$setting" "$1/fuzz/fuzz" "${@:2}" 2>&1)
    code=$?
    echo "fuzz ${*:2}: $text"
    ((code == 0 || code == 77)) # a target that is absent says so itself
}
export -f run_round

VK_ICD_FILENAMES=/nonexistent ctest --test-dir "$build/tests/cases" --output-on-failure --no-tests=error --parallel "$(nproc)" "${cases[@]}" || status=1

printf "%s ${seed:-1}\n" "${rounds[@]}" | xargs -L 1 -P "$(nproc)" bash -c 'run_round "$@"' bash "$build" || status=1
exit $status
