#!/usr/bin/env bash
# other_installs.sh BUILD PYTHON...: the tests of the Python package, installed outside the checkout. Each PYTHON gets
# the wheel of BUILD. The first then builds the last commit too, through pip and a git URL.
set -euo pipefail

tests=$(cd "$(dirname "$0")" && pwd)
source=$(realpath "$tests/../..")
build=$(realpath "$1")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
unset PYTHONPATH LD_LIBRARY_PATH
export PYRE_PROFILE=off

# install_and_test PYTHON REQUIREMENT
install_and_test() {
    echo "== $("$1" --version), $2"
    rm -rf venv
    "$1" -m venv --system-site-packages venv
    venv/bin/pip install --quiet --no-index --disable-pip-version-check "$2"
    local file status
    for file in "$tests"/test_*.py; do
        status=0
        venv/bin/python -B "$tests/run.py" "$(basename "$file" .py)" || status=$?
        ((status == 0 || status == 77)) # a test that lacks a package says so itself
    done
}

wheel=$("$2" "$source/tools/packaging/wheel_backend.py" "$build" "$work" --quick)
for python in "${@:2}"; do
    install_and_test "$python" "$wheel"
done
install_and_test "$2" "git+file://$source@$(git -C "$source" rev-parse HEAD)"
