# shellcheck shell=bash
# `testbed rules`: makes Slurm enforce these rules of real sites, and no others. See README.md.

switches=/run/site-rules # read by etc/slurm/*.lua at each submission
homes=${state:?}/home

on_nodes() {
  local node
  for node in node{1..4}; do nsenter -t "$(<"/run/slurmd-$node.pid")" -m "$@"; done
}

set_x11() { # SETTING...
  printf '%s\n' "$@" >/etc/slurm/x11.conf
  scontrol reconfigure
}

[[ -e $state/started/slurm ]] || die "start slurm first"

[[ ! -e $switches/read-only-home ]] || on_nodes umount --lazy "$homes"
if [[ -e $switches/queue-by-time ]]; then
  for queue in short medium long; do scontrol delete PartitionName=$queue; done
fi
[[ ! -e $switches/x11 ]] || set_x11
rm -rf $switches
mkdir $switches

if [[ " $* " == *" x11 "* ]]; then # first, as a reconfiguration forgets new partitions
  [[ -s $state/cgroups ]] || die "Slurm forwards X11 only with cgroups"
  set_x11 PrologFlags=X11 X11Parameters=home_xauthority
fi

for rule; do
  value=on
  case $rule in
    whole-nodes | no-memory-option | no-jobs-from-jobs | clean-environment | x11) ;;
    shortest-job=[1-9]*) value=${rule#*=} ;;
    read-only-home)
      value=$homes
      on_nodes mount --bind -o ro "$homes" "$homes"
      ;;
    queue-by-time)
      for queue in short:30 medium:120 long:600; do
        scontrol create PartitionName="${queue%:*}" MaxTime="${queue#*:}" DefaultTime=10 'Nodes=node[1-4]'
      done
      ;;
    *) die "no such rule: $rule" ;;
  esac
  echo "$value" >"$switches/${rule%=*}"
done
