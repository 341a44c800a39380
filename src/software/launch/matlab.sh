#!/bin/bash
# matlab.sh direct|compile|compiled FILE [ARGUMENT...]
mode=$1 file=$2
shift 2
case $file in /*) ;; *) file=$PWD/$file ;; esac
folder=${file%/*}
name=${file##*/}
name=${name%.m}

fail() {
  printf '%s\n' "$*" >&2
  exit 1
}

# MATLAB calls a file by its name, which is also the only text of the user's that becomes code here.
check_name() {
  case $name in
    '' | [!A-Za-z]* | *[!A-Za-z0-9_]*)
      fail "MATLAB cannot run ${file##*/}: name it with a letter, then letters, digits or _, then .m" ;;
  esac
  [ ! -e "$name.m" ] || cmp -s "$name.m" "$file" ||
    fail "MATLAB would run the $name.m of the working folder in place of $file: rename one of them"
}

# The environment carries the arguments, since MATLAB's start-up scripts would evaluate them.
export_arguments() {
  FERRY_ARGS=0
  for argument; do
    FERRY_ARGS=$((FERRY_ARGS + 1))
    export "FERRY_ARG_$FERRY_ARGS=$argument"
  done
  export FERRY_ARGS
}

threads="maxNumCompThreads(str2double(getenv('FERRY_CPUS')));"
# On one line, for -batch. nargin fails for a script.
call="try, ferry_inputs = nargin('$name'); catch, ferry_inputs = 0; end;\
 if ferry_inputs == 0, $name; else,\
 ferry_args = arrayfun(@(i) getenv(['FERRY_ARG_' num2str(i)]), 1:str2double(getenv('FERRY_ARGS')),\
 'UniformOutput', false); $name(ferry_args{:}); end"

direct() {
  check_name
  export_arguments "$@"
  export FERRY_M_FOLDER="$folder"
  call="addpath(getenv('FERRY_M_FOLDER')); $call"
  [ "${FERRY_CPUS:-1}" != 1 ] || exec matlab -nodisplay -singleCompThread -batch "$call"
  exec matlab -nodisplay -batch "$threads $call"
}

compile() {
  check_name
  # The runtime must be of the compiler's release, so the compiler's own is the first choice.
  root=$(readlink -f "$(type -P mcc)")
  root=${root%/bin/*}
  [ -d "$root/runtime/glnxa64" ] || root=${MCRROOT:-$root}
  [ -d "$root/runtime/glnxa64" ] || fail "There is no MATLAB Runtime in $root: set MCRROOT to its folder"

  build=$(mktemp -d "$FERRY_BUILT/mcc.XXXXXX") || exit
  trap 'rm -rf "$build"' EXIT
  printf '%s\n' "function ferry_main()" "$threads" "$call" "end" >"$build/ferry_main.m" || exit
  mcc -m -R -nodisplay -I "$folder" -d "$build" -o ferry_main "$build/ferry_main.m" || exit
  # Renamed into place, so that tasks still running keep the program that they started.
  printf '%s\n' "$root" >"$build/runtime" && mv -f "$build/runtime" "$build/ferry_main" "$FERRY_BUILT"
}

# Does what mcc's run_NAME.sh does, but for passing the arguments through eval.
compiled() {
  export_arguments "$@"
  root=$(cat "$FERRY_BUILT/runtime") || exit
  libraries=$root/runtime/glnxa64:$root/bin/glnxa64:$root/sys/os/glnxa64:$root/extern/bin/glnxa64
  export LD_LIBRARY_PATH="$libraries:$root/sys/opengl/lib/glnxa64${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
  # The default cache is in the home folder, where tasks would queue for its lock.
  export MCR_CACHE_ROOT="$TMPDIR/mcr_cache"
  mkdir -p "$MCR_CACHE_ROOT" && exec "$FERRY_BUILT/ferry_main"
}

case $mode in
  direct) direct "$@" ;;
  compile) compile ;;
  compiled) compiled "$@" ;;
  *) fail "no such mode: $mode" ;;
esac
