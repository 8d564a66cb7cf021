#!/bin/sh
# front_end.sh NODE_MODULES SITE: completes the notices that Vite left in SITE, and puts them with the others.
set -eu

notice=$2/notices/front-end.txt
{
    cat "$2/licenses.md"
    # Vite lists only the packages whose scripts it took, and so misses the font.
    printf '\n## @fontsource-variable/inter\n\n'
    cat "$1/@fontsource-variable/inter/LICENSE"
} >"$notice"
rm "$2/licenses.md"

# A report is one file that holds the script, and is passed on alone.
{
    echo
    sed 's|^|// |' "$notice"
    echo
} >>"$2/app.js"
