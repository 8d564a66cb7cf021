#!/bin/sh
# print.sh FILE: the notice in a licence file or atop a C header, in a form that is whole on any system.
set -eu

case $1 in
*.h) sed '/\*\//q' "$1" ;;
*) cat "$1" ;;
esac

# Debian's files point to the common licences in place of quoting them.
grep -o '/usr/share/common-licenses/[A-Za-z0-9.-]*[A-Za-z0-9]' "$1" | sort -u | while read -r licence; do
    if [ -f "$licence" ]; then
        printf '\n\n==== %s ====\n\n' "$licence"
        cat "$licence"
    fi
done
