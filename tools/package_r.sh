#!/bin/bash
# Makes the R source package in FOLDER. Its vignette runs PROGRAM, in a home folder of its own.
#   usage: tools/package_r.sh FOLDER PROGRAM
set -euo pipefail
project=$(dirname "$(dirname "$(realpath "$0")")")
program=$(realpath -e "$2")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

unset "${!XDG_@}"
(cd "$work" && HOME=$work FERRY_BIN=$program R CMD build "$project/r" >&2)
package=$(basename "$work"/ferry_*.tar.gz)
install -D -m 644 "$work/$package" "$1/$package"
echo "$1/$package"
