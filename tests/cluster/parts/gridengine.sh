# shellcheck shell=bash
# Starts Grid Engine: one host, the queue all.q, and the parallel environments smp and mpi.

spool=/var/spool/gridengine
common=/var/lib/gridengine/default/common
install -d -o sgeadmin -g sgeadmin $spool/{,common,spooldb,qmaster,execd}
mount --bind $spool/common $common
cp /usr/share/gridengine/default-bootstrap $common/bootstrap
echo login1 | install -m 644 -o sgeadmin /dev/stdin $common/act_qmaster
runuser -u sgeadmin -- /usr/share/gridengine/scripts/init_cluster /var/lib/gridengine default $spool/spooldb sgeadmin
sge_qmaster
await qconf -sh

export EDITOR=/etc/gridengine/edit # qconf hands each object's defaults to this "editor"
qconf -as login1
qconf -Ap /etc/gridengine/smp.pe
qconf -Ap /etc/gridengine/mpi.pe
SET='mailer /etc/slurm/mail-to-file;load_report_time 5;reporting_params accounting=true flush_time=00:00:01' qconf -mconf
SET='schedule_interval 0:0:2;flush_submit_sec 1;flush_finish_sec 1;schedd_job_info true' qconf -msconf
SET='hostlist login1;slots 8;pe_list smp mpi;load_thresholds NONE;h_rt 12:00:00;h_vmem 8G' qconf -aq all.q

setsid -w sge_execd # it would otherwise end with the shell that ran `up`
await sh -c 'qstat -f | grep "^all.q.*lx-[a-z0-9]* *$"'
