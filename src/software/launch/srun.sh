#!/bin/bash
# The srun that a Slurm job script finds first. On Slurm it gives the real one the real job. Elsewhere it starts the
# command once, or through MPI once for each rank.
if [[ -n ${FERRY_SLURM_JOB:-} ]]; then
  PATH=${PATH//"${0%/*}:"/}
  SLURM_JOB_ID=$FERRY_SLURM_JOB SLURM_JOBID=$FERRY_SLURM_JOB exec srun "$@"
fi

ranks=${SLURM_NTASKS:-1}
ignored=()
while [[ ${1:-} == -* ]]; do
  case $1 in
    -n | --ntasks) ranks=$2 && shift ;;
    -n*) ranks=${1#-n} ;;
    --ntasks=*) ranks=${1#*=} ;;
    --) shift && break ;;
    -[ACDGJNcdeimoptwx] | --cpus-per-task | --nodes | --mem | --mem-per-cpu | --mpi | --time | --gres | --gpus | \
      --output | --error | --job-name | --partition | --nodelist | --cpu-bind | --ntasks-per-node)
      ignored+=("$1" "$2") && shift
      ;;
    *) ignored+=("$1") ;;
  esac
  shift
done
((${#ignored[@]} == 0)) || echo "ferry: there is no Slurm here, so srun leaves out: ${ignored[*]}" >&2
((ranks > 1)) || exec "$@"
# shellcheck disable=SC2016 # each rank's shell expands it
exec mpiexec -n "$ranks" -machinefile "${FERRY_HOSTFILE:?}" \
  sh -c 'SLURM_PROCID=${OMPI_COMM_WORLD_RANK:-$PMI_RANK} exec "$@"' sh "$@"
