#!/usr/bin/env bash
# pack.sh BUILD OUT [--unpacked]: makes OUT/gpu-check.tar.xz from a finished build.
# --unpacked leaves the folder OUT/gpu-check instead, for tests.
set -euo pipefail
umask 022

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
build=$1
from=$build/gpu-check
mkdir -p "$2"
out=$(realpath "$2")
most_bytes=$((48 << 20))

binaries=(run products bin/ashvm bin/pyre lib/libpyre.so.1 lib/ash/libash-native.so
    lib/pyre/libpyre-{llvm,llvm-core,glsl,cuda,vulkan}.so)
texts=(scripts/{watch.ash,survey.py} peers/{gpu_peer,with_numpy,with_cupy,with_numba_cuda,with_jax}.py peers/with_cupy.cu)

work=$(mktemp -d "$out/.packing-XXXXXX")
trap 'rm -rf "$work"' EXIT
tree=$work/gpu-check

fail() {
    echo "gpu-check: $1" >&2
    exit 1
}

copy_ours() {
    local file
    for file in "${binaries[@]}"; do
        [[ -f $from/$file ]] || fail "cannot pack, as $file was not built; the configure step says why"
        install -D -s "$from/$file" "$tree/$file"
    done
    (cd "$from" && install -D -m 644 -t "$tree/examples" examples/*.* && install -D -m 644 -t "$tree/large" large/*)
    for file in "${texts[@]}"; do
        install -D -m 644 "$from/$file" "$tree/$file"
    done
    install -D -m 644 -t "$tree/notices" "$build"/share/pyre/notices/*
    install -m 644 "$root/docs/gpu-check.md" "$tree/README.md"
    git -C "$root" describe --always --dirty >"$tree/version" 2>/dev/null || true
}

# The Vulkan loader, and every library that ours are linked with but for glibc's.
copy_spares() {
    local loader name path package notice
    loader=$(PATH=$PATH:/sbin ldconfig -p | awk '$1 == "libvulkan.so.1" && !found { found = $NF } END { print found }')
    [[ -n $loader ]] || fail "cannot pack libvulkan.so.1: it is not installed"
    {
        echo "libvulkan.so.1 $loader"
        (cd "$tree" && ldd "${binaries[@]}" "$loader") | awk '$2 == "=>" { print $1, $3 }'
    } | sort -u >"$work/libraries"
    while read -r name path; do
        [[ ! $name =~ ^lib(c|m|dl|rt|pthread|pyre|pyre-llvm-core)[.]so ]] || continue
        [[ -f $path ]] || fail "cannot pack $name: it is not installed"
        install -D -m 644 "$path" "$tree/spare/$name/$name"
        package=$(dpkg-query -S "*/$(basename "$(realpath "$path")")" 2>/dev/null) || continue
        notice=/usr/share/doc/${package%%:*}/copyright
        [[ ! -f $notice ]] || "$root/tools/packaging/notices/print.sh" "$notice" >"$tree/notices/$name.txt"
    done <"$work/libraries"
}

copy_ours
copy_spares

if [[ ${3:-} == --unpacked ]]; then
    mv -T "$tree" "$out/gpu-check"
    exit
fi
tar -C "$work" --owner=0 --group=0 --numeric-owner --sort=name -c gpu-check | xz -9 -T1 >"$work/archive"
bytes=$(stat -c %s "$work/archive")
((bytes < most_bytes)) || fail "the archive has $bytes bytes, and must stay under $most_bytes"
mv "$work/archive" "$out/gpu-check.tar.xz"
echo "$out/gpu-check.tar.xz, $((bytes >> 20)) MiB"
