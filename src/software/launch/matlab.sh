#!/bin/bash
# matlab.sh direct|compile|compiled FILE [ARGUMENT...]
# Its variables are named ferry_*, since a shell exports its new value of any name that it inherited.
ferry_mode=$1 ferry_file=$2
shift 2
case $ferry_file in /*) ;; *) ferry_file=$PWD/$ferry_file ;; esac
ferry_folder=${ferry_file%/*}
ferry_name=${ferry_file##*/}
ferry_name=${ferry_name%.m}

fail() {
  printf '%s\n' "$*" >&2
  exit 1
}

# MATLAB calls a file by its name, which is also the only text of the user's that becomes code here.
check_name() {
  case $ferry_name in
    '' | [!A-Za-z]* | *[!A-Za-z0-9_]*)
      fail "MATLAB cannot run ${ferry_file##*/}: name it with a letter, then letters, digits or _, then .m" ;;
  esac
  [ ! -e "$ferry_name.m" ] || cmp -s "$ferry_name.m" "$ferry_file" ||
    fail "MATLAB would run the $ferry_name.m of the working folder in place of $ferry_file: rename one of them"
}

# The environment carries the arguments, since MATLAB's start-up scripts would evaluate them.
export_arguments() {
  FERRY_ARGS=0
  for ferry_argument; do
    FERRY_ARGS=$((FERRY_ARGS + 1))
    export "FERRY_ARG_$FERRY_ARGS=$ferry_argument"
  done
  export FERRY_ARGS
}

ferry_threads="maxNumCompThreads(str2double(getenv('FERRY_CPUS')));"
# On one line, for -batch. nargin fails for a script.
ferry_call="try, ferry_inputs = nargin('$ferry_name'); catch, ferry_inputs = 0; end;\
 if ferry_inputs == 0, $ferry_name; else,\
 ferry_args = arrayfun(@(i) getenv(['FERRY_ARG_' num2str(i)]), 1:str2double(getenv('FERRY_ARGS')),\
 'UniformOutput', false); $ferry_name(ferry_args{:}); end"

direct() {
  check_name
  export_arguments "$@"
  export FERRY_M_FOLDER="$ferry_folder"
  ferry_call="addpath(getenv('FERRY_M_FOLDER')); $ferry_call"
  [ "${FERRY_CPUS:-1}" != 1 ] || exec matlab -nodisplay -singleCompThread -batch "$ferry_call"
  exec matlab -nodisplay -batch "$ferry_threads $ferry_call"
}

compile() {
  check_name
  # The runtime must be of the compiler's release, so the compiler's own is the first choice.
  ferry_root=$(readlink -f "$(type -P mcc)")
  ferry_root=${ferry_root%/bin/*}
  [ -d "$ferry_root/runtime/glnxa64" ] || ferry_root=${MCRROOT:-$ferry_root}
  [ -d "$ferry_root/runtime/glnxa64" ] || fail "There is no MATLAB Runtime in $ferry_root: set MCRROOT to its folder"

  build=$(mktemp -d "$FERRY_BUILT/mcc.XXXXXX") || exit
  trap 'rm -rf "$build"' EXIT
  printf '%s\n' "function ferry_main()" "$ferry_threads" "$ferry_call" "end" >"$build/ferry_main.m" || exit
  mcc -m -R -nodisplay -I "$ferry_folder" -d "$build" -o ferry_main "$build/ferry_main.m" || exit
  # Renamed into place, so that tasks still running keep the program that they started.
  printf '%s\n' "$ferry_root" >"$build/runtime" && mv -f "$build/runtime" "$build/ferry_main" "$FERRY_BUILT"
}

# Does what mcc's run_NAME.sh does, but for passing the arguments through eval.
compiled() {
  export_arguments "$@"
  ferry_root=$(cat "$FERRY_BUILT/runtime") || exit
  ferry_libraries=$ferry_root/runtime/glnxa64:$ferry_root/bin/glnxa64:$ferry_root/sys/os/glnxa64
  ferry_libraries+=:$ferry_root/extern/bin/glnxa64:$ferry_root/sys/opengl/lib/glnxa64
  export LD_LIBRARY_PATH="$ferry_libraries${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
  # The default cache is in the home folder, where tasks would queue for its lock.
  export MCR_CACHE_ROOT="$TMPDIR/mcr_cache"
  mkdir -p "$MCR_CACHE_ROOT" && exec "$FERRY_BUILT/ferry_main"
}

case $ferry_mode in
  direct) direct "$@" ;;
  compile) compile ;;
  compiled) compiled "$@" ;;
  *) fail "no such mode: $ferry_mode" ;;
esac
