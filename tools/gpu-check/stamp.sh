#!/usr/bin/env bash
# Prints a digest of what a packed code generator must agree on with the rest of Pyre.
set -euo pipefail

cd "$(dirname "${BASH_SOURCE[0]}")/../.."
{
    uname -m
    find backends/codegen backends/launch runtime/backend runtime/ir shaders -type f -print0 |
        LC_ALL=C sort -z | xargs -0 sha256sum
} | sha256sum
