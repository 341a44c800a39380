# shellcheck shell=sh
# Starts the program from the first of the folders "$@" that has it. If none has, says what machine this is.
for ferry_folder; do
  if [ -x "$ferry_folder/${ferry_name:?}" ]; then
    greet ready && exec "$ferry_folder/$ferry_name" "${ferry_command:?}"
  fi
done
greet "$(uname -sm)"
