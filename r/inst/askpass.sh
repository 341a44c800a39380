#!/bin/sh
# ssh runs this for each prompt. The R session answers through a pipe, so the answer is never on disk.
printf '%s\n' "$1" >"$FERRY_ASKING/draft" && mv "$FERRY_ASKING/draft" "$FERRY_ASKING/prompt"
IFS= read -r answer <"$FERRY_ASKING/answer" || exit 1
case $answer in
  =*) printf '%s\n' "${answer#=}" ;;
  *) exit 1 ;;
esac
