#!/bin/sh
# document.sh rmarkdown|quarto DOCUMENT.R DOCUMENT [ARGUMENT...]
# Its variables are named ferry_*, since a shell exports its new value of any name that it inherited.
ferry_tool=$1 ferry_helper=$2 ferry_document=$3
shift 3
case $ferry_document in /*) ;; *) ferry_document=$PWD/$ferry_document ;; esac
ferry_name=

# Both tools name every intermediate file after their input, so in a sweep each task renders a copy with a name of its
# own. The copy lies beside the document, where its relative paths and its project hold.
if [ "${FERRY_TASKS:-1}" != 1 ]; then
  ferry_name=${ferry_document##*/}
  # Given these characters, rmarkdown makes a second copy, and refuses to start where a stopped task left one.
  ferry_name=$(printf %s "${ferry_name%.*}" | tr ' <>()|\\:&;#?*'\' '[-*]')-$FERRY_TASK
  ferry_copy=${ferry_document%/*}/$ferry_name.${ferry_document##*.}
  ferry_mark='[a copy that ferry made for one task]: #' # a link that nothing uses, so the output does not show it
  if [ -e "$ferry_copy" ] && [ "$(tail -n 1 "$ferry_copy")" != "$ferry_mark" ]; then
    printf 'This task needs the name %s for its copy of the document: rename that file.\n' "$ferry_copy" >&2
    exit 1
  fi
  trap 'rm -f "$ferry_copy"' EXIT
  trap 'exit 143' HUP INT TERM
  { cat "$ferry_document" && printf '\n\n%s\n' "$ferry_mark"; } >"$ferry_copy" || exit
  ferry_document=$ferry_copy
fi

if [ "$ferry_tool" = rmarkdown ]; then
  Rscript "$ferry_helper" render "$ferry_document" "$@"
  exit
fi

set --
if grep -q '^params *:' "$ferry_document"; then
  Rscript "$ferry_helper" params "$ferry_document" "$TMPDIR/params.yml" || exit
  set -- --execute-params "$TMPDIR/params.yml"
fi
# An output-file of the document's own would be every task's.
if [ -n "$ferry_name" ] && grep -q '^ *output-file *:' "$ferry_document"; then
  set -- "$@" --metadata "output-file:$ferry_name"
fi
quarto render "$ferry_document" "$@"
