# shellcheck shell=bash
# Runs a script that has Windows line ends, from a copy without them. The first argument is the number of words
# that start its interpreter; the script follows those.
set -eu
interpreter=("${@:2:$1}")
shift $(($1 + 1))
copy=$(mktemp -d)/$(basename -- "$1")
LC_ALL=C sed -e 's/\r$//' -e '1s/^\xEF\xBB\xBF//' -- "$1" >"$copy"
shift
exec "${interpreter[@]}" "$copy" "$@"
