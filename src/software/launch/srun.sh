#!/bin/bash
# The srun that a Slurm job script finds first. On Slurm it gives the real one the real job. Elsewhere it starts the
# command once, or through MPI once for each rank.
# Its variables are named ferry_*, since a shell exports its new value of any name that it inherited.
if [[ $# == 0 && -n ${FERRY_SCRIPTS_JOB:-} ]]; then # as the step's task prolog
  printf 'export %s=%s\n' SLURM_JOB_ID "$FERRY_SCRIPTS_JOB" SLURM_JOBID "$FERRY_SCRIPTS_JOB"
  exit
fi
if [[ -n ${FERRY_SLURM_JOB:-} ]]; then
  # Tasks that share a job must not share the files that they name by its id. MPI needs the real one.
  if [[ ${SLURM_JOB_ID:-} != "$FERRY_SLURM_JOB" && ${SLURM_NTASKS:-1} == 1 && -z ${SLURM_TASK_PROLOG:-} ]]; then
    export FERRY_SCRIPTS_JOB=${SLURM_JOB_ID:-} SLURM_TASK_PROLOG=$0
  fi
  ferry_real=$(PATH=${PATH//"${0%/*}:"/} type -P srun) # not the function of that name
  SLURM_JOB_ID=$FERRY_SLURM_JOB SLURM_JOBID=$FERRY_SLURM_JOB exec "${ferry_real:?there is no srun on PATH}" "$@"
fi

ferry_ranks='' ferry_nodes='' ferry_node_ranks='' ferry_ignored=()
while [[ ${1:-} == -* ]]; do
  ferry_option=$1 ferry_value=''
  shift
  case $ferry_option in
    --) break ;;
    --*=*) ferry_value=${ferry_option#*=} ferry_option=${ferry_option%%=*} ;;
    -[ABCDFGJLNSTWcdeimnopqrtwx]?*) ferry_value=${ferry_option:2} ferry_option=${ferry_option:0:2} ;;
    -[EHIKOQVXZklsuv]* | --exact | --exclusive | --label | --unbuffered | --verbose | --quiet | --overlap | --pty | \
      --overcommit | --oversubscribe | --kill-on-bad-exit | --no-kill | --whole | --immediate | --contiguous | \
      --preserve-env | --disable-status | --quit-on-interrupt | --multi-prog | --spread-job | --use-min-nodes | \
      --resv-ports | --propagate | --bcast | --compress | --x11 | --nice | --no-allocate | --wait-for-children) ;;
    *) ferry_value=${1:-} && shift ;;
  esac
  case $ferry_option in
    -n | --ntasks) ferry_ranks=$ferry_value ;;
    -N | --nodes) ferry_nodes=${ferry_value%%-*} ;;
    --ntasks-per-node) ferry_node_ranks=$ferry_value ;;
    *) ferry_ignored+=("$ferry_option" ${ferry_value:+"$ferry_value"}) ;;
  esac
done
if [[ ! $ferry_ranks$ferry_nodes$ferry_node_ranks =~ ^[0-9]*$ ]]; then
  echo "ferry: srun takes whole numbers after -n, -N and --ntasks-per-node" >&2
  exit 1
fi
((${#ferry_ignored[@]} == 0)) || echo "ferry: there is no Slurm here, so srun leaves out: ${ferry_ignored[*]}" >&2
[[ -n $ferry_ranks || -z $ferry_node_ranks ]] ||
  ferry_ranks=$((ferry_node_ranks * ${ferry_nodes:-${SLURM_JOB_NUM_NODES:-1}}))
: "${ferry_ranks:=${SLURM_NTASKS:-1}}"
((ferry_ranks > 1)) || exec "$@"

ferry_hosts=${FERRY_HOSTFILE:?srun asks for more ranks than the directives do}
ferry_own=$(mktemp -d) || exit
trap 'rm -rf "$ferry_own"' EXIT
# As Slurm does, it gives every node a rank before any gets two.
if ((ferry_ranks < ${SLURM_NTASKS:-1})); then
  ferry_hosts=$ferry_own/hosts
  awk -v nodes="${ferry_nodes:-$ferry_ranks}" '!($1 in order) { order[$1] = ++count }
    { print (order[$1] > nodes), ++turn[$1], order[$1], $1 }' "$FERRY_HOSTFILE" |
    sort -n -k1,1 -k2,2 -k3,3 | head -n "$ferry_ranks" | sort -n -k3,3 | cut -d' ' -f4 >"$ferry_hosts"
fi
# Open MPI would fill the slots of Grid Engine's first host, whatever it is told.
if [[ -n ${PE_HOSTFILE:-} ]]; then
  uniq -c "$ferry_hosts" | awk '{ print $2, $1, "queue UNDEFINED" }' >"$ferry_own/slots"
  PE_HOSTFILE=$ferry_own/slots
fi
# shellcheck disable=SC2016 # each rank's shell expands it
mpiexec -n "$ferry_ranks" -machinefile "$ferry_hosts" \
  sh -c 'SLURM_PROCID=${OMPI_COMM_WORLD_RANK:-$PMI_RANK} exec "$@"' sh "$@"
