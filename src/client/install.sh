# shellcheck shell=sh
# Saves standard input as the program, which gets its name only once it is whole and has been seen to start.
umask 077
ferry_draft="${ferry_folder:?}/.${ferry_name:?}.$$"
if mkdir -p "$ferry_folder" && cat >"$ferry_draft" && [ "$(wc -c <"$ferry_draft")" -eq "${ferry_size:?}" ] &&
  chmod 700 "$ferry_draft" && "$ferry_draft" --version >/dev/null &&
  mv -f "$ferry_draft" "$ferry_folder/$ferry_name"; then
  ln -sf "$ferry_name" "$ferry_folder/ferry"
  exit 0
fi
cat >/dev/null
rm -f "$ferry_draft"
exit 1
