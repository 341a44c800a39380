#!/bin/bash
# debug_rank.sh FOLDER RANKS PROGRAM [ARGUMENT...]
# Runs one rank under gdb. When any rank fails, or FOLDER/stop appears, each writes FOLDER/RANK.trace.
# The others' files are looked for with wildcards, which list the folder: a missing name may be cached.
# What is set before the program starts is named ferry_*, or it could replace one of the task's variables.
shopt -s nullglob
ferry_folder=$(realpath -- "$1") ferry_ranks=$2
shift 2
ferry_rank=${OMPI_COMM_WORLD_RANK:-${PMIX_RANK:-${PMI_RANK:-${SLURM_PROCID:-0}}}}
ferry_own=$ferry_folder/.$ferry_rank
ferry_patience=30 # seconds, for the other ranks' traces

start_gdb() {
  cat >"$ferry_own.gdb" <<'END'
set breakpoint pending on
set disable-randomization off
set print thread-events off
unset environment LINES
unset environment COLUMNS
handle SIGPIPE SIGUSR1 SIGUSR2 SIGCONT SIG34 SIG35 nostop noprint pass
set $in_mpi = 0
break PMPI_Abort
break ompi_mpi_abort
break _exit
break PMPI_Init if ($in_mpi = 1) == 0
break PMPI_Init_thread if ($in_mpi = 1) == 0
break PMPI_Finalize if ($in_mpi = 0) == 1
run
END
  # Each -ex goes on after the last one's error. The status is in the register of a first argument.
  # shellcheck disable=SC2016 # gdb and the inner shells expand these
  env FERRY_DEBUG="$ferry_own" FERRY_SHELL="$SHELL" SHELL="$BASH" DEBUGINFOD_URLS= gdb -nx -batch -x "$ferry_own.gdb" \
    -ex 'printf "@status %d\n", $rdi & 255' -ex 'printf "@status %d\n", $x0 & 255' \
    -ex 'printf "@status %d\n", $r3 & 255' -ex 'printf "@ended %d\n", $_exitcode' \
    -ex 'printf "@in_mpi %d\n", $in_mpi' -ex 'echo @here\n' -ex 'backtrace 200' \
    -ex 'thread 1' -ex 'echo @main\n' -ex 'backtrace 200' -ex 'echo @held\n' \
    -ex 'shell while [ -e "$FERRY_DEBUG.pid" ]; do sleep 0.1; done' -ex kill \
    --args "$BASH" -c 'echo $$ >"$FERRY_DEBUG.pid"; SHELL=$FERRY_SHELL; unset FERRY_DEBUG FERRY_SHELL
      exec "$@" >&3 2>&4 3>&- 4>&-' ferry "$@" 3>&1 4>&2 <&0 >"$ferry_own.log" 2>&1 &
  gdb=$!
}

release() {
  rm -f "$ferry_own.pid"
  wait
  rm -f "$ferry_own".{gdb,log}
}

is_stopping() {
  stops=("$ferry_folder"/stop.[0-9]* "$ferry_folder"/sto[p])
  ((${#stops[@]}))
}

# All give the failed rank's status, as the launcher may report any one's.
leave() { # STATUS, unless a rank has failed or the user has interrupted
  is_stopping || exit "$1"
  [[ ${stops[0]} != */stop ]] || exit 130
  exit "${stops[0]##*.}"
}

all_have() {
  local files=("$ferry_folder"/*."$1")
  ((${#files[@]} >= ferry_ranks))
}

logged() { sed -n "s/$1/\\1/p" "$ferry_own.log" | tail -n 1; }

# Sets why, status (none if this rank was only interrupted) and the thread to show.
read_log() {
  local signal
  signal=$(logged '.* signal \(SIG[A-Z0-9]*, .*\)\.$')
  thread=here status=1
  if [[ $signal == SIGSTOP,* ]]; then
    why=interrupted status='' thread=main
  elif [[ -n $signal ]]; then
    why=${signal#*, } status=$((128 + $(kill -l "${signal%%,*}" 2>/dev/null || echo 1)))
  elif grep -qE 'Breakpoint 1[.,]' "$ferry_own.log"; then
    why='called MPI_Abort'
  elif grep -qE 'Breakpoint 2[.,]' "$ferry_own.log"; then
    why='error in an MPI call'
  elif grep -qE '^@(status|ended) [0-9]' "$ferry_own.log"; then
    status=$(logged '^@[sed][a-z]* \([0-9][0-9]*\)$')
    why="exited with status $status"
    if ((status == 0)) && grep -q '^@in_mpi 1' "$ferry_own.log"; then why+=' before MPI_Finalize' status=1; fi
  else
    why='gdb could not run it'
    cat "$ferry_own.log" >&2
  fi
}

: >"$ferry_own.log"
start_gdb "$@"
trap 'kill -KILL "$gdb" 2>/dev/null; release 2>/dev/null; leave 143' HUP INT TERM
until grep -q '^@held' "$ferry_own.log" || ! kill -0 "$gdb" 2>/dev/null; do
  # Unlike SIGINT, the program cannot block this.
  if is_stopping && [[ -s $ferry_own.pid ]]; then kill -STOP "$(<"$ferry_own.pid")" 2>/dev/null; fi
  sleep 0.3
done
read_log

if [[ $status == 0 ]]; then
  : >"$ferry_folder/$ferry_rank.ended"
  until is_stopping; do
    if all_have ended; then
      release
      exit 0
    fi
    sleep 0.3
  done
elif [[ -n $status ]]; then
  : >"$ferry_folder/stop.$status"
fi

{
  echo "$why"
  awk -v from="@$thread" '/^@/ {on = $0 == from} on && /^#/ && !seen[$1]++' "$ferry_own.log"
} >"$ferry_own.new"
mv "$ferry_own.new" "$ferry_folder/$ferry_rank.trace"

# The launcher kills every rank once one has gone.
deadline=$((SECONDS + ferry_patience))
until all_have trace || ((SECONDS >= deadline)); do sleep 0.3; done
release
leave 130
