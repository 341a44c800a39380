#!/bin/bash
# A stand-in for ssh in a Box. Every host is this machine, with /mnt/cluster for a home.
# The file /mnt/unplugged cuts it off. A script /mnt/far-end is given ferry's server to run, or to replace.
[[ ! -e /mnt/unplugged ]] || { echo "ssh: connect to host: no network" >&2; exit 255; }
words=" $* "
socket=${words#* -S } socket=${socket%% *}
case $words in
  *" -G "*) echo "hostname ${!#}" ;;
  *" -O exit "*) kill "$(<"$socket.pid")" && rm "$socket.pid" ;;
  *" -M "*) exec /usr/bin/python3 -IS -c '
import os, socket, sys
os.umask(0o177)
master = socket.socket(socket.AF_UNIX)
master.bind(sys.argv[1])
master.listen(128)
if child := os.fork():
    with open(sys.argv[1] + ".pid", "w") as file:
        sys.exit(print(child, file=file))
os.setsid()
while True:
    master.accept()[0].close()' "$socket" </dev/null >/dev/null 2>&1 ;;
  *)
    shell=(sh -c "${!#}")
    [[ $words != *command=_serve* || ! -e /mnt/far-end ]] || shell=(sh /mnt/far-end "${shell[@]}")
    exec env -i -C /mnt/cluster HOME=/mnt/cluster USER=alice PATH=/usr/bin:/bin \
      ${E2E_SANDBOX:+"E2E_SANDBOX=$E2E_SANDBOX"} "${shell[@]}"
    ;;
esac
