#!/bin/bash
# dmtcp.sh FROM TO COMMAND [ARGUMENT...]
# Runs COMMAND under DMTCP, or goes on from the checkpoint in FROM if that is not empty. On SIGUSR1 it ends the program
# with a checkpoint in TO, writes TO/complete and exits 85. If DMTCP fails, it says why and exits 99.
asked='' program='' asker='' coordinator='' work='' stop=''
on_request() {
  asked=1
  [[ -n $program && -z $asker ]] || return 0
  ask &
  asker=$!
}
trap on_request USR1
# The program may need time to clean up, and dies if the coordinator goes first.
on_stop() {
  stop=$1
  [[ -z $program ]] || kill "-$1" "$program" 2>/dev/null
}
trap 'on_stop TERM' TERM
trap 'on_stop INT' INT
trap 'on_stop HUP' HUP

# Bash would export its new value of any name here that the task's environment has too.
mapfile -d '' -t environment </proc/$$/environ
set +euf
shopt -s nullglob
from=$1 to=$2 here=$(pwd -P)
shift 2
[[ -z $from || $from == /* ]] || from=$here/$from
[[ $to == /* ]] || to=$here/$to
library=${0%/*}/steady_heap.so
# DMTCP restores a working folder only if it is below the one in which dmtcp_launch started, which cannot be /.
top=${here#/}
top=/${top%%/*}
# Bash reports a job that a signal ends on its own stderr.
exec 3>&2 2>/dev/null

# DMTCP's errors, less their colours and backtraces.
errors() {
  sed 's/\x1b\[[0-9;]*m//g' "$work/log" | awk '/ERROR|Error\]|mtcp_restart|mtcp_util/ { on = 1 }
    /Backtrace:|WARNING|NOTE|Warning\]|Note\]/ { on = 0 }
    on && NF && !seen[$0]++ && ++count <= 20 { print "  " $0 }'
}

fail() {
  printf 'ferry: %s\n' "$1" >&3
  [[ -z $work ]] || errors >&3
  [[ $1 != 'the restart failed'* ]] || echo '  try: ferry resume, on a node like the last; or ferry run, to begin anew' >&3
  exit 99
}

spoil() {
  : >"$to/spoiled"
  fail "$1, so the task goes back to its last good checkpoint"
}

tell() { dmtcp_command --coord-host 127.0.0.1 --coord-port "$port" "$@"; }
running() { [[ $(tell --status) == *RUNNING=yes* ]]; }
# A restored process may fork before the coordinator has heard that all the others run.
refused() { grep -q 'not in RUNNING state' "$work/log"; }
peers() { tell --list | sed -n 's/.*\[[0-9]*:\([1-9][0-9]*\)\]@.*/\1/p'; }

# Gives the processes that are left $1 twentieths of a second.
await_peers() {
  local turn
  for ((turn = 0; turn < $1; turn++)); do
    # A process that began during the checkpoint is not told to end after it.
    [[ ! -e $work/dmtcp_restart_script.sh && -n $(peers) ]] || return 0
    sleep 0.05
  done
  return 1
}

end_all() {
  local pid
  [[ -n $coordinator ]] || return 0
  # Anyone on the node can tell the coordinator a process id, so only this task's are believed.
  for pid in $(peers); do
    ! grep -qF "${work##*/}/" "/proc/$pid/maps" || kill -KILL "$pid"
  done
  tell --quit >/dev/null
  kill -KILL "$coordinator"
  coordinator=''
  wait
}
trap 'end_all; [[ -z $work ]] || rm -rf "$work"' EXIT

# The coordinator has no passwords and listens on every address, unless it finds a listening socket at 821.
# shellcheck disable=SC2016 # Perl's variables
on_loopback() {
  if perl -MSocket -MPOSIX -e 1; then
    exec perl -MSocket -MPOSIX -e 'socket($s, PF_INET, SOCK_STREAM, 0) && bind($s, sockaddr_in(0, INADDR_LOOPBACK))
      && listen($s, 128) && dup2(fileno($s), 821) or die "ERROR: cannot listen: $!\n"; exec @ARGV' -- "$@"
  elif python3 -I -c ''; then
    exec python3 -I -c 'import os, socket, sys
s = socket.socket(); s.bind(("127.0.0.1", 0)); s.listen(128); os.dup2(s.fileno(), 821)
os.execvp(sys.argv[1], sys.argv[1:])' "$@"
  fi
  echo 'ERROR: perl or python3 is needed to keep it off the network'
}

start_coordinator() {
  local listener
  {
    trap '' TERM INT HUP
    {
      echo "$BASHPID" >"$work/pid"
      DMTCP_TMPDIR=$work DMTCP_LOG_FILE=/dev/null JALIB_STDERR_PATH=/dev/stderr on_loopback dmtcp_coordinator \
        --coord-port 0 --port-file "$work/port" --ckptdir "$work" --kill-after-ckpt --stale-timeout 300
      # It notes every process that starts or ends, which would fill a disk in time.
    } 2>&1 | grep -a --line-buffered -e ERROR -e 'Error]' -e 'illing all' >"$work/notes"
  } </dev/null >/dev/null 3>&- &
  listener=$!
  while [[ ! -s $work/port ]] && kill -0 "$listener"; do sleep 0.02; done
  port=$(<"$work/port")
  [[ -n $port ]] || fail "DMTCP's coordinator did not start: $(<"$work/notes")"
  coordinator=$(<"$work/pid")
}

# Sets obstacle if a checkpoint would be no good now, and away to the working folder that DMTCP would not restore.
survey() {
  local pid folder
  obstacle='' away=''
  for pid in $(peers); do
    folder=$(readlink "/proc/$pid/cwd" && echo .) || continue
    folder=${folder%$'\n.'}
    if ! grep -q libdmtcp "/proc/$pid/maps"; then
      obstacle="$(<"/proc/$pid/comm") runs outside DMTCP, as statically linked programs do"
    elif [[ ! -d $folder ]]; then
      obstacle="a process works in a folder that is gone: $folder"
    elif [[ $folder != "$top"/* ]]; then
      [[ -z $away || $away == "$folder" ]] || obstacle="DMTCP cannot restore both working folders $away and $folder"
      away=$folder
    fi
  done
}

# DMTCP's own numbers for the processes that are not about to end: the restored ones, and the old.
lasting() {
  local number pid
  tell --list | sed -n 's/.*\[\([0-9]*\):\([1-9][0-9]*\)\]@.*/\1 \2/p' | while read -r number pid; do
    if [[ ${images[*]} == *-$number-* ]] || (($(ps -o etimes= -p "$pid") + 0 >= 5)); then echo "$number"; fi
  done
}

# A checkpoint is refused while any process starts or restarts. The program goes on meanwhile, and may yet end.
ask() {
  local turns=0
  while kill -0 "$program"; do
    if [[ -z $from || -e $work/restored ]]; then
      survey
      if [[ -z $obstacle ]]; then
        printf %s "$away" >"$work/folder"
        lasting >"$work/lasting"
        tell --checkpoint >/dev/null && return
      fi
      ((++turns != 40)) ||
        printf 'ferry: no checkpoint can be made yet: %s\n' "${obstacle:-DMTCP is not ready}" >&3
    fi
    if ((turns < 40)); then sleep 0.05; else sleep 0.5; fi
  done
}

# The others must not go on without a process that was refused, which may say so only after they run.
watch_for_refusal() {
  local turn
  for ((turn = 0; turn < 40; turn++)); do
    kill -0 "$program" || return
    refused && kill -KILL "$program" && return
    sleep 0.05
  done
}

# If one process cannot be restored, the others wait for it for ever.
watch_restart() {
  local whole=$SECONDS
  while kill -0 "$program"; do
    if running && : >"$work/restored"; then
      watch_for_refusal
      return
    fi
    (($(peers | wc -l) < ${#images[@]})) || whole=$SECONDS
    if [[ -n $(errors) ]] || ((SECONDS - whole > 60)); then
      : >"$work/abandoned"
      kill -KILL "$program"
      return
    fi
    sleep 0.05
  done
}

# With the task's own environment, less any settings for another DMTCP session.
become() {
  local entry kept=()
  trap - INT QUIT # which bash ignores in the background
  for entry in "${environment[@]}"; do
    [[ $entry =~ $foreign ]] || kept+=("$entry")
  done
  exec env -i -- "${kept[@]}" JALIB_STDERR_PATH="$work/log" DMTCP_LOG_FILE=/dev/null "$1" --join-coordinator \
    --coord-host 127.0.0.1 --coord-port "$port" --ckptdir "$to" --tmpdir "$work" "${@:2}" 2>&3 3>&-
}

listing() { (cd "$1" && find . -mindepth 1 -type f ! -name 'complete*' -printf '%s %P\n' | LC_ALL=C sort); }

# Checks the images by their headers: a process that died while they were written leaves the others none the wiser.
seal() {
  local image pid root count trouble partial=("$to"/*.temp)
  [[ ${#partial[@]} == 0 && $status == 0 && -e $work/dmtcp_restart_script.sh ]] ||
    fail "the checkpoint could not be written to $to ($(df -Pk "$to" | awk 'END { print $4 }')K are free there)"
  # DMTCP now and then loses a process, and its restored parent would take that for a success.
  for pid in $(<"$work/lasting"); do
    [[ ${images[*]} == *-$pid-* ]] || spoil "a process ended while the checkpoint was made"
  done
  for image in "${images[@]}"; do
    [[ $(head -c 27 "$image") == DMTCP_CHECKPOINT_IMAGE_v4.0 ]] || fail "the checkpoint is not in DMTCP 4's format"
    read -r pid _ _ _ _ root count < <(od -An -w28 -j104 -N28 -td4 "$image")
    ((count == ${#images[@]})) || fail "the checkpoint holds only ${#images[@]} of $count processes"
    # dmtcp_restart becomes the first root whose parent was not process 1. That must be the program, for its status,
    # and not an orphan that the worker adopted.
    ((!root || pid == 40000)) || printf '\1\0\0\0' | dd of="$image" bs=1 seek=108 conv=notrunc ||
      fail "the checkpoint could not be written to $to"
  done
  trouble=$({ cp "$work/folder" "$to/folder" && printf %s "$top" >"$to/top" && listing "$to" >"$to/complete.new" &&
    find "$to" -exec sync {} + && mv "$to/complete.new" "$to/complete" && sync "$to"; } 2>&1) && exit 85
  rm -f "$to/complete"
  fail "the checkpoint could not be saved: $trouble"
}

foreign='^DMTCP_(COORD_.*|HOST|PORT|CHECKPOINT_.*|TMPDIR|GZIP|FORKED_CHECKPOINT|CKPT_OPEN_FILES|.*_ON_FAILURE|FAIL_RC)(=|$)'
for name in "${!DMTCP_@}"; do
  [[ ! $name =~ $foreign ]] || unset "$name"
done
for name in dmtcp_{launch,restart,coordinator,command}; do
  command -v "$name" >/dev/null || fail "there is no $name on PATH"
done
if [[ -n $from ]]; then
  [[ -f $from/complete && $(listing "$from") == "$(<"$from/complete")" ]] ||
    fail "the restart failed: the checkpoint in $from is incomplete or has changed"
  images=("$from"/*.dmtcp)
  IFS= read -rd '' away <"$from/folder"
  IFS= read -rd '' top <"$from/top"
fi
made=$(mktemp -d "${TMPDIR:-/tmp}/dmtcp.XXXXXXXX" 2>&1) || fail "DMTCP needs a temporary folder: $made"
[[ $made == /* ]] && work=$made || work=$here/$made
start_coordinator

if [[ -z $from ]]; then
  cd "$top" || fail "DMTCP cannot start in $top"
  environment+=("LD_PRELOAD=${LD_PRELOAD:+$LD_PRELOAD:}$library")
  # shellcheck disable=SC2016 # the inner shell expands it
  become dmtcp_launch --no-gzip "$BASH" -pc 'cd -P -- "$1" && shift && exec -- "$@"' ferry "$here" "$@" <&0 &
  program=$!
else
  # The processes that DMTCP does not move stay here.
  cd "${away:-$top}" || fail "the restart failed: its working folder $away is gone"
  become dmtcp_restart --quiet --quiet "${images[@]}" <&0 &
  program=$!
  watch_restart &
fi
[[ -z $asked ]] || on_request
[[ -z $stop ]] || on_stop "$stop"

# A trapped signal cuts a wait short.
while kill -0 "$program"; do wait "$program"; done
wait "$program"
status=$?
trap '' USR1 TERM INT HUP

! refused || spoil "DMTCP was not ready for a new process, and ended its parent"
if [[ -n $from && ! -e $work/restored ]]; then
  # A program may also end before it is seen to run.
  [[ ! -e $work/abandoned && -z $(errors) && ! $status =~ ^(132|134|135|139)$ ]] ||
    fail "the restart failed: DMTCP could not restore the checkpoint in $from"
fi
# DMTCP calls the first process 40000. With no image of that, the program ended by itself.
own=("$to"/ckpt_*-40000-*.dmtcp "$to"/ckpt_*-40000-*.dmtcp.temp)
if ((${#own[@]})); then await_peers 1200; else await_peers 20; fi
# Processes that DMTCP ends exit with 0, which must not pass for success.
kill -0 "$coordinator" || fail "DMTCP's coordinator ended before the program did"
! grep -q 'illing all' "$work/notes" || fail "someone told DMTCP's coordinator to end the program"
end_all
if ((${#own[@]})); then
  [[ -e $work/folder ]] || fail "someone else told DMTCP's coordinator to end the program with a checkpoint"
  images=("$to"/*.dmtcp)
  seal
fi
rm -rf "$to"/ckpt_*
if [[ -n $(errors) ]]; then
  ((status != 99)) || fail "DMTCP ended the program${asked:+ while it made the checkpoint}"
  { echo "ferry: DMTCP ended one of the program's processes" && errors; } >&3
fi
exit "$status"
