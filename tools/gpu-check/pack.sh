#!/usr/bin/env bash
# Usage: pack.sh PACK [PLUGINS]
# Copies the headers and tools that check.sh needs, from Debian's packages, into a CMake prefix.
# The code generators in the folder PLUGINS go in ready built, since LLVM is too large to bring.
set -euo pipefail

pack=$1
plugins=${2:-}
headers=(CLI fmt nlohmann vulkan vk_video volk.c volk.h)

fail() {
    echo "gpu-check: $1" >&2
    exit 1
}

# Built aside, so that a failure leaves no half of a pack to be taken for a whole one.
partial=$(mktemp -d "$pack.XXXXXX")
trap 'rm -rf "$partial"' EXIT
chmod 755 "$partial"
mkdir "$partial/include" "$partial/bin"

for name in "${headers[@]}"; do
    [[ -e /usr/include/$name ]] || fail "cannot pack /usr/include/$name: it is not installed"
    cp -RL "/usr/include/$name" "$partial/include/"
done
glslang=$(command -v glslangValidator) || fail "cannot pack glslangValidator: it is not installed"
cp -L "$glslang" "$partial/bin/glslangValidator"

# describe PACKAGE TARGET [MACRO]: a CMake package for a library that is used as headers alone.
# Debian's own descriptions will not do, since they name absolute paths and compiled libraries.
describe() {
    local folder=$partial/share/cmake/$1
    mkdir -p "$folder"
    cat >"$folder/$1Config.cmake" <<CMAKE
if(NOT TARGET $2)
  get_filename_component(packed_headers "\${CMAKE_CURRENT_LIST_DIR}/../../../include" ABSOLUTE)
  add_library($2 INTERFACE IMPORTED)
  set_target_properties($2 PROPERTIES
    INTERFACE_INCLUDE_DIRECTORIES "\${packed_headers}" INTERFACE_COMPILE_DEFINITIONS "${3:-}")
endif()
CMAKE
    # These are the headers that the project builds with on the packing machine.
    echo 'set(PACKAGE_VERSION "${PACKAGE_FIND_VERSION}")
set(PACKAGE_VERSION_COMPATIBLE TRUE)' >"$folder/$1ConfigVersion.cmake"
}
describe CLI11 CLI11::CLI11
describe fmt fmt::fmt-header-only FMT_HEADER_ONLY=1
describe nlohmann_json nlohmann_json::nlohmann_json

if [[ -n $plugins ]]; then
    mkdir "$partial/generators"
    for name in libpyre-llvm.so libpyre-glsl.so; do
        [[ -f $plugins/$name ]] || fail "cannot pack $plugins/$name: it was not built"
        strip -o "$partial/generators/$name" "$plugins/$name"
        gzip -1 "$partial/generators/$name"
    done
    "$(dirname "${BASH_SOURCE[0]}")/stamp.sh" >"$partial/generators/stamp"
fi

rm -rf "$pack"
mv "$partial" "$pack"
echo "Packed $(du -sh "$pack" | cut -f1) into $pack."
echo "Copy the checkout with that folder to the machine with the GPU, and run ./dev gpu-check there."
