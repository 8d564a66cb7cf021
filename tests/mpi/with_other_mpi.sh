#!/usr/bin/env bash
# with_other_mpi.sh BUILD PREFIX: launchers.sh under the MPI in PREFIX, for which the plugin is built anew.
set -euo pipefail
here=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
build=$1 prefix=$2
other=$prefix/build

# The wrapper would call the compiler that built it, and CMake adds no run path inside the source tree.
OMPI_CC=cc cmake -S "$here/../.." -B "$other" -G Ninja --log-level=ERROR -DASH_LANGUAGE=OFF -DASH_TOOLS=OFF \
    -DASH_TESTS=OFF -DMPI_C_COMPILER="$prefix/bin/mpicc" -DCMAKE_MODULE_LINKER_FLAGS="-Wl,-rpath,$prefix/lib" >/dev/null
cmake --build "$other" --target pyre_mpi >/dev/null
# Programs find their plugins by their own place, so these are copies.
cp -a --update "$build/bin" "$other"
tar -C "$build" -c --exclude=libpyre-mpi.so --exclude='*.a' lib | tar -C "$other" -x

cuda=()
[[ ! -f $build/tests/simulated-driver/libcuda.so.1 ]] || cuda=("$build/tests/simulated-driver")
"$prefix/bin/mpirun" --version | sed -n 1p
for part in host network; do
    PATH=$prefix/bin:$PATH "$here/launchers.sh" $part "$other" "$prefix/bin/mpirun" "${cuda[@]}" || (($? == 77))
done
