# shellcheck shell=bash
# Runs a script that was not saved as a shell wants it, from a copy that is. The first argument is the number of
# words that start its interpreter; the script follows those.
# Its variables are named ferry_*, since a shell exports its new value of any name that it inherited.
set -eu
ferry_interpreter=("${@:2:$1}")
shift $(($1 + 1))
ferry_copy=$(mktemp -d)/$(basename -- "$1")
in_utf8() {
  case $(od -An -tx1 -N2 <"$1" | tr -d ' ') in
    fffe | feff) iconv -f UTF-16 -t UTF-8 <"$1" ;;
    *) cat <"$1" ;;
  esac
}
# A return ends a line only where no newline does.
ferry_line_end=$'\r'
(($(wc -l <"$1") > 0)) || ferry_line_end=$'\n'
# shellcheck disable=SC2016 # the script's own variables
in_utf8 "$1" | LC_ALL=C tr '\r' "$ferry_line_end" |
  LC_ALL=C sed -E -e $'s/\r+$//' -e $'1s/^\xEF\xBB\xBF//' -e 's/\$\{BASH_SOURCE(\[0\])?([^[A-Za-z0-9_])/${0\2/g' \
    -e 's/\$BASH_SOURCE([^A-Za-z0-9_]|$)/${0}\1/g' >"$ferry_copy"
[[ " ${ferry_interpreter[*]} " =~ [\ /](ba|da|k|z)?sh\  ]] || exec "${ferry_interpreter[@]}" "$ferry_copy" "${@:2}"
# The script keeps its own path, by which it may find its folder. Were it sourced, it might take itself for a library.
# shellcheck disable=SC2016 # for the script's shell
FERRY_CLEAN_COPY=$ferry_copy exec "${ferry_interpreter[@]}" -c 'eval "$(cat "$FERRY_CLEAN_COPY")"' "$@"
