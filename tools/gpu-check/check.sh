#!/usr/bin/env bash
# Usage: check.sh BUILD_FOLDER PACK
# Builds Pyre without the language, then verifies and times it on this machine's GPUs. Needs no network.
# Exits 0 if all is right, 77 if it is but no GPU took part, and otherwise 1.
set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
build=$1
pack=$2

fail() {
    echo "gpu-check: $1" >&2
    exit "${2:-1}"
}

options=(-G Ninja -DCMAKE_BUILD_TYPE=Release -DASH_LANGUAGE=OFF -DCMAKE_DISABLE_FIND_PACKAGE_Catch2=ON)
if [[ -d $pack ]]; then
    options+=("-DCMAKE_PREFIX_PATH=$pack" -DASH_VULKAN=ON)
    if ! "$pack/bin/glslangValidator" --version >/dev/null 2>&1; then
        echo "gpu-check: the packed glslangValidator does not run on this machine, so Vulkan is left out" >&2
        options+=(-DASH_VULKAN=OFF)
    fi
fi

for tool in cmake ninja; do
    command -v $tool >/dev/null || fail "$tool is missing"
done
# What CMake remembers may be from another machine, or from before the pack or the toolkit came.
rm -f "$build/CMakeCache.txt"
cmake -S "$root" -B "$build" "${options[@]}" ||
    fail "cannot configure. If headers are missing, run './dev gpu-check --pack' on Debian and bring ${pack##*/}/"
cmake --build "$build" --target products cuda_bench --parallel "$(nproc)" || fail "cannot build"

# A generator that could not be built here comes from the pack, if that was made from these sources.
ungenerated=()
for pair in llvm:CUDA glsl:Vulkan; do
    plugin=lib/pyre/libpyre-${pair%:*}.so
    ! ninja -C "$build" -t query "$plugin" >/dev/null 2>&1 || continue
    rm -f "$build/$plugin"
    if [[ ! -f $pack/generators/stamp ]]; then
        why="there is no pack that holds it"
    elif [[ $("$root/tools/gpu-check/stamp.sh") != "$(<"$pack/generators/stamp")" ]]; then
        why="the pack is from other sources or another kind of processor"
    else
        mkdir -p "$build/lib/pyre"
        gunzip -c "$pack/generators/${plugin##*/}.gz" >"$build/$plugin"
        why=$(ldd "$build/$plugin" 2>&1 | grep -m 1 'not found') || continue
        rm "$build/$plugin"
    fi
    ungenerated+=("${pair#*:}: ${plugin##*/} could not be built, and $why")
done

failed=()
step() {
    printf '\n== %s\n' "$1"
    "${@:2}" || failed+=("$1")
}
step "pyre info" "$build/bin/pyre" info
step "pyre verify" "$build/bin/pyre" verify
step "pyre bench" "$build/bin/pyre" bench
step "matmul beside cuBLAS" "$build/tests/benchmarks/cuda"
echo
for note in "${ungenerated[@]}"; do
    echo "gpu-check: users' kernels were NOT checked on $note" >&2
done

((${#failed[@]} == 0)) || fail "FAILED: $(IFS=,; echo "${failed[*]}")"
gpus=$("$build/bin/pyre" info --json |
    { grep -oE '"id": ?"(cuda|vulkan):[0-9]+", ?"name": ?"[^"]*", ?"usable": ?true' || true; } |
    sed -E 's/"id": ?"([^"]*)", ?"name": ?"([^"]*)".*/  \1  \2/')
[[ -n $gpus ]] || fail "no GPU is usable, so only the CPU was checked; 'pyre info' above says why" 77
printf 'gpu-check: the same bits as the CPU on\n%s\n' "$gpus"
