#!/bin/sh
# generate.sh PROGRAM VERSION MAN BASH ZSH FISH: writes those four files from the program's --help.
set -eu

here=$(dirname "$0")
program=$1
version=$2
name=$(basename "$program")
shift 2

help=$("$program" --help)
for command in $(printf '%s\n' "$help" | sed -n '/^Subcommands:/,/^$/s/^  \([a-z][^ ]*\).*/\1/p'); do
    help="$help
== $command
$("$program" "$command" --help)"
done

for form in man bash zsh fish; do
    mkdir -p "$(dirname "$1")"
    printf '%s\n' "$help" | TEMPLATE="$here/$name.1.in" awk -v program="$name" -v version="$version" \
        -f "$here/read_help.awk" -f "$here/$form.awk" >"$1"
    shift
done
