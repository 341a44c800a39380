# shellcheck shell=bash
# Runs a compiled program under gdb, and anything else as it is.
if [[ $(head -c 4 -- "$(type -P -- "$1")" 2>/dev/null | tr -d '\0') == $'\x7fELF' ]]; then
  exec gdb -quiet -return-child-result -ex 'set confirm off' -ex run -ex backtrace --args "$@"
fi
exec "$@"
