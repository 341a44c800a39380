# shellcheck shell=bash
# One folder that the login node and each Slurm node see through a cache of their own, as on NFS.

[[ -e ${state:?}/started/slurm ]] || die "start slurm first"
real=$state/spool/lagging.real
view=$state/spool/lagging
install -d -m 1777 "$real" "$view"

mount_view=(bindfs -o 'negative_timeout=5,entry_timeout=5,attr_timeout=5' "$real" "$view")
for node in node{1..4}; do
  nsenter -t "$(<"/run/slurmd-$node.pid")" -m "${mount_view[@]}"
done
"${mount_view[@]}" # last: it spreads to the nodes, where the kernel puts it under theirs
