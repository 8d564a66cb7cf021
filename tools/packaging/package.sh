#!/usr/bin/env bash
# package.sh BUILD OUT [--quick]: packs what `cmake --install` installs as a tarball and, where dpkg is, a .deb;
# and the Python package as a wheel. --quick hardly compresses, for tests.
set -euo pipefail
umask 022

build=$1
mkdir -p "$2"
out=$(realpath "$2")
if [[ ${3:-} == --quick ]]; then gzip_level=-1 deb_compression=none; else gzip_level=-9 deb_compression=xz; fi

# Debian has a shell named ash.
name=ash-lang
version=$(sed -n 's/^CMAKE_PROJECT_VERSION:STATIC=//p' "$build/CMakeCache.txt")
folder=$name-$version-linux-$(uname -m)

work=$(mktemp -d "$out/.packing-XXXXXX")
trap 'rm -rf "$work"' EXIT
tree=$work/$folder

pack_tarball() {
    tar -C "$work" --owner=0 --group=0 --numeric-owner --sort=name -c "$folder" | gzip -n "$gzip_level" >"$work/tarball"
    mv "$work/tarball" "$out/$folder.tar.gz"
    echo "$out/$folder.tar.gz"
}

# The packages of the libraries that our programs and plugins are linked with, as "Depends=..." and, for the
# MPI plugin, which few users open, "Suggests=...".
linked_packages() {
    local file needed=() optional=()
    while IFS= read -r -d '' file; do
        cmp -s -n 4 "$file" <(printf '\177ELF') || continue
        if [[ $file == */libpyre-mpi.so ]]; then optional+=("$file"); else needed+=("$file"); fi
    done < <(find "debian/$name/usr" -type f -print0)
    printf 'Source: %s\n\nPackage: %s\nArchitecture: any\n' "$name" "$name" >debian/control
    dpkg-shlibdeps --warnings=0 -O -x"$name" -l"debian/$name/usr/lib" -dDepends "${needed[@]}" -dSuggests "${optional[@]}" |
        sed 's/^shlibs://'
}

pack_deb() {
    local root=debian/$name link linked depends recommends= suggests architecture
    cd "$work"
    mkdir -p "$root/DEBIAN"
    mv "$tree" "$root/usr"
    gzip -9 -n "$root"/usr/share/man/man1/*
    mv "$root/usr/share/zsh/site-functions" "$root/usr/share/zsh/vendor-completions"
    for link in "$root"/usr/lib/*.so; do
        echo "$(basename "$link" .so) $(readlink "$link" | sed 's/.*[.]so[.]//') $name (>= $version)"
    done >"$root/DEBIAN/shlibs"
    echo "activate-noawait ldconfig" >"$root/DEBIAN/triggers"
    (cd "$root" && find usr -type f -print0 | sort -z | xargs -0 md5sum >DEBIAN/md5sums)

    linked=$(linked_packages)
    depends=$(sed -n 's/^Depends=//p' <<<"$linked")
    suggests=$(sed -n 's/^Suggests=//p' <<<"$linked")
    [[ ! -f $root/usr/lib/pyre/libpyre-cuda.so ]] || suggests+="${suggests:+, }libcuda1"
    # kiln runs cc, and links the static C++ and OpenMP libraries.
    [[ ! -f $root/usr/bin/kiln ]] || depends+=", g++ (>= $(dpkg-query -W -f '${Version}' g++ | sed 's/[.].*//'))"
    # ICU is opened at run time, so no file shows that it is needed. Only kiln --link=static takes its archives.
    depends+=", $(dpkg-query -W -f '${Depends}' libicu-dev | grep -o 'libicu[0-9][0-9a-z]*')"
    [[ ! -f $root/usr/bin/kiln ]] || recommends=libicu-dev
    # This is opened at run time too, but only if it is there.
    [[ ! -f $root/usr/lib/pyre/libpyre-vulkan.so ]] || recommends+="${recommends:+, }libvulkan1"
    architecture=$(dpkg --print-architecture)
    {
        echo "Package: $name"
        echo "Version: $version"
        echo "Architecture: $architecture"
        echo "Maintainer: ${DEBFULLNAME:-The Ash project}${DEBEMAIL:+ <$DEBEMAIL>}"
        echo "Installed-Size: $(du -sk --apparent-size "$root/usr" | cut -f 1)"
        echo "Depends: $depends"
        [[ -z $recommends ]] || echo "Recommends: $recommends"
        [[ -z $suggests ]] || echo "Suggests: $suggests"
        echo "Section: interpreters"
        echo "Priority: optional"
        echo "Description: scripting language for simulations and risk models"
        echo " Ash, with its runtime Pyre, which puts heavy math on the fastest device and"
        echo " gives the same bits on each. Includes the C interfaces of both."
    } >"$root/DEBIAN/control"
    dpkg-deb --root-owner-group -Z"$deb_compression" --build "$root" package >/dev/null
    mv package "$out/${name}_${version}_$architecture.deb"
    echo "$out/${name}_${version}_$architecture.deb"
}

DESTDIR= cmake --install "$build" --prefix "$tree" --strip >/dev/null
pack_tarball
if [[ -f $build/python/ash_lang/_core.abi3.so ]]; then
    wheel=$(python3 "$(dirname "$0")/wheel_backend.py" "$build" "$work" "${@:3}")
    mv "$wheel" "$out"
    echo "$out/${wheel##*/}"
else
    echo "package: no wheel, since the Python package is not built" >&2
fi
if command -v dpkg-shlibdeps >/dev/null; then
    pack_deb
else
    echo "package: no .deb, since dpkg-shlibdeps is not installed" >&2
fi
