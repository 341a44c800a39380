# shellcheck shell=bash
# Starts Slurm with accounting: munge, MariaDB, slurmdbd, slurmctld and four nodes.

if [[ -s ${state:?}/cgroups ]]; then
  printf '%s\n' ProctrackType=proctrack/cgroup TaskPlugin=task/cgroup
else
  printf '%s\n' ProctrackType=proctrack/linuxproc JobAcctGatherParams=OverMemoryKill
fi >/etc/slurm/containment.conf

install -d -o munge /run/munge /var/log/munge /var/spool/munge
runuser -u munge -- mungekey -f -k /var/spool/munge/key
runuser -u munge -- munged --key-file /var/spool/munge/key --seed-file /var/spool/munge/seed

# A starting MariaDB deletes the temporary tables it finds, so two testbeds cannot share /tmp.
database=(--no-defaults --user=mysql --datadir=/var/spool/mysql --tmpdir=/run/mysqld
  --innodb-flush-log-at-trx-commit=0 --debug-no-sync)
install -d -o mysql /run/mysqld
mariadb-install-db "${database[@]}" --skip-test-db
setsid -f mariadbd "${database[@]}" --skip-networking --socket=/run/mysqld/mysqld.sock
await mariadb --no-defaults \
  -e 'create user if not exists slurm@localhost; grant all on slurm_acct_db.* to slurm@localhost'

install -d -o slurm /var/log/slurm /var/spool/slurmctld
chown slurm /etc/slurm/slurmdbd.conf
chmod 600 /etc/slurm/slurmdbd.conf
slurmdbd
await sacctmgr -i add cluster testbed
sacctmgr -i add account def-alice,def-bob fairshare=1
sacctmgr -i add user alice account=def-alice,def-bob defaultaccount=def-alice maxsubmitjobs=1000
sacctmgr -i add user bob account=def-bob maxsubmitjobs=1000

mknod /run/fake-gpu0 c 1 3
mknod /run/fake-gpu1 c 1 5
slurmctld
await scontrol show config
mount --make-rshared / # nodes see the login node's later mounts, and can add their own
for node in node{1..4}; do
  unshare --uts --mount --propagation slave sh -c "hostname $node && mkdir /var/spool/slurmd-$node && slurmd -N $node"
done
await sh -c 'sinfo -h -p cpubase_b1 -t idle -o %D | grep -x 4'
