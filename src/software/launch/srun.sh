#!/bin/bash
# The srun that a Slurm job script finds first. On Slurm it gives the real one the real job. Elsewhere it starts the
# command once, or through MPI once for each rank.
if [[ $# == 0 && -n ${FERRY_SCRIPTS_JOB:-} ]]; then # as the step's task prolog
  printf 'export %s=%s\n' SLURM_JOB_ID "$FERRY_SCRIPTS_JOB" SLURM_JOBID "$FERRY_SCRIPTS_JOB"
  exit
fi
if [[ -n ${FERRY_SLURM_JOB:-} ]]; then
  # Tasks that share a job must not share the files that they name by its id. MPI needs the real one.
  if [[ ${SLURM_JOB_ID:-} != "$FERRY_SLURM_JOB" && ${SLURM_NTASKS:-1} == 1 && -z ${SLURM_TASK_PROLOG:-} ]]; then
    export FERRY_SCRIPTS_JOB=${SLURM_JOB_ID:-} SLURM_TASK_PROLOG=$0
  fi
  real=$(PATH=${PATH//"${0%/*}:"/} type -P srun) # not the function of that name
  SLURM_JOB_ID=$FERRY_SLURM_JOB SLURM_JOBID=$FERRY_SLURM_JOB exec "${real:?there is no srun on PATH}" "$@"
fi

ranks='' nodes='' node_ranks='' ignored=()
while [[ ${1:-} == -* ]]; do
  option=$1 value=''
  shift
  case $option in
    --) break ;;
    --*=*) value=${option#*=} option=${option%%=*} ;;
    -[ABCDFGJLNSTWcdeimnopqrtwx]?*) value=${option:2} option=${option:0:2} ;;
    -[EHIKOQVXZklsuv]* | --exact | --exclusive | --label | --unbuffered | --verbose | --quiet | --overlap | --pty | \
      --overcommit | --oversubscribe | --kill-on-bad-exit | --no-kill | --whole | --immediate | --contiguous | \
      --preserve-env | --disable-status | --quit-on-interrupt | --multi-prog | --spread-job | --use-min-nodes | \
      --resv-ports | --propagate | --bcast | --compress | --x11 | --nice | --no-allocate | --wait-for-children) ;;
    *) value=${1:-} && shift ;;
  esac
  case $option in
    -n | --ntasks) ranks=$value ;;
    -N | --nodes) nodes=${value%%-*} ;;
    --ntasks-per-node) node_ranks=$value ;;
    *) ignored+=("$option" ${value:+"$value"}) ;;
  esac
done
if [[ ! $ranks$nodes$node_ranks =~ ^[0-9]*$ ]]; then
  echo "ferry: srun takes whole numbers after -n, -N and --ntasks-per-node" >&2
  exit 1
fi
((${#ignored[@]} == 0)) || echo "ferry: there is no Slurm here, so srun leaves out: ${ignored[*]}" >&2
[[ -n $ranks || -z $node_ranks ]] || ranks=$((node_ranks * ${nodes:-${SLURM_JOB_NUM_NODES:-1}}))
: "${ranks:=${SLURM_NTASKS:-1}}"
((ranks > 1)) || exec "$@"

hosts=${FERRY_HOSTFILE:?srun asks for more ranks than the directives do}
own=$(mktemp -d) || exit
trap 'rm -rf "$own"' EXIT
# As Slurm does, it gives every node a rank before any gets two.
if ((ranks < ${SLURM_NTASKS:-1})); then
  hosts=$own/hosts
  awk -v nodes="${nodes:-$ranks}" '!($1 in order) { order[$1] = ++count }
    { print (order[$1] > nodes), ++turn[$1], order[$1], $1 }' "$FERRY_HOSTFILE" |
    sort -n -k1,1 -k2,2 -k3,3 | head -n "$ranks" | sort -n -k3,3 | cut -d' ' -f4 >"$hosts"
fi
# Open MPI would fill the slots of Grid Engine's first host, whatever it is told.
if [[ -n ${PE_HOSTFILE:-} ]]; then
  uniq -c "$hosts" | awk '{ print $2, $1, "queue UNDEFINED" }' >"$own/slots"
  PE_HOSTFILE=$own/slots
fi
# shellcheck disable=SC2016 # each rank's shell expands it
mpiexec -n "$ranks" -machinefile "$hosts" sh -c 'SLURM_PROCID=${OMPI_COMM_WORLD_RANK:-$PMI_RANK} exec "$@"' sh "$@"
