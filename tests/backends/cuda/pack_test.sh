#!/usr/bin/env bash
# Usage: pack_test.sh SOURCE CMAKE
# Pyre must configure when the pack, moved to another place, is all that CMake may search.
set -euo pipefail

if [[ ! -f /usr/include/volk.c ]] || ! command -v glslangValidator >/dev/null; then
    echo "skipped: Debian's packages for Vulkan are not installed"
    exit 77
fi
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

"$1/tools/gpu-check/pack.sh" "$scratch/packed"
pack="$scratch/far away"
mv "$scratch/packed" "$pack"
"$2" -G Ninja -S "$1" -B "$scratch/build" -DASH_LANGUAGE=OFF -DASH_CUDA=OFF "-DCMAKE_PREFIX_PATH=$pack" \
    "-DCMAKE_FIND_ROOT_PATH=$pack" -DCMAKE_FIND_ROOT_PATH_MODE_PACKAGE=ONLY -DCMAKE_FIND_ROOT_PATH_MODE_INCLUDE=ONLY
for found in VULKAN_HEADERS VOLK_FOLDER GLSLANG_VALIDATOR; do
    grep "^$found:[A-Z]*=$pack/" "$scratch/build/CMakeCache.txt"
done
