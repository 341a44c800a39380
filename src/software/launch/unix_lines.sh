# shellcheck shell=bash
# Runs a script that has Windows line ends, from a copy without them. The first argument is the number of words
# that start its interpreter; the script follows those.
set -eu
interpreter=("${@:2:$1}")
shift $(($1 + 1))
copy=$(mktemp -d)/$(basename -- "$1")
# shellcheck disable=SC2016 # the script's own variables
LC_ALL=C sed -E -e 's/\r$//' -e '1s/^\xEF\xBB\xBF//' -e 's/\$\{BASH_SOURCE(\[0\])?\}|\$BASH_SOURCE\b/${0}/g' -- "$1" >"$copy"
[[ " ${interpreter[*]} " =~ [\ /](ba|da|k)?sh\  ]] || exec "${interpreter[@]}" "$copy" "${@:2}"
# The script keeps its own path, by which it may find its folder.
exec "${interpreter[@]}" -c ". $(printf %q "$copy")" "$@"
