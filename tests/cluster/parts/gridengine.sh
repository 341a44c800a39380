# shellcheck shell=bash
# Starts Grid Engine: the hosts login1 and node5, the queue all.q, and three parallel environments.

# shellcheck source=tests/cluster/node5.sh
source "${here:?}/node5.sh"

spool=/var/spool/gridengine
common=/var/lib/gridengine/default/common
install -d -o sgeadmin -g sgeadmin $spool/{,common,spooldb,qmaster,execd}
mount --bind $spool/common $common
cp /usr/share/gridengine/default-bootstrap $common/bootstrap
echo login1 | install -m 644 -o sgeadmin /dev/stdin $common/act_qmaster
runuser -u sgeadmin -- /usr/share/gridengine/scripts/init_cluster /var/lib/gridengine default $spool/spooldb sgeadmin
sge_qmaster
await qconf -sh

mkdir $node
touch $node/{net,uts}
unshare --net=$node/net --uts=$node/uts hostname node5
ip link set eth0-peer netns $node/net
nsenter --net=$node/net ip -batch - <<END
link set lo up
link set eth0-peer name eth0
address add 10.77.0.15/24 dev eth0
link set eth0 up
END
install -d -m 1777 /var/spool/scratch{,.node5} # not /tmp, where two testbeds' job numbers would meet

export EDITOR=/etc/gridengine/edit # qconf hands each object's defaults to this "editor"
qconf -ah node5
qconf -as login1,node5
for environment in smp mpi mpi2; do qconf -Ap /etc/gridengine/$environment.pe; done
{ qconf -sc && echo 'gpu gpu INT <= YES YES 0 0'; } >$spool/complexes
qconf -Mc $spool/complexes
SET='mailer /etc/slurm/mail-to-file;load_report_time 3;max_unheard 12'
SET="$SET;reporting_params accounting=true flush_time=00:00:01" qconf -mconf
qconf -Aconf /etc/gridengine/node5
SET='schedule_interval 0:0:2;flush_submit_sec 1;flush_finish_sec 1;schedd_job_info true'
SET="$SET;queue_sort_method seqno" qconf -msconf
SET='hostlist login1 node5;slots 8,[node5=4];seq_no 0,[node5=1];pe_list smp mpi mpi2;load_thresholds NONE'
SET="$SET;tmpdir /var/spool/scratch;h_rt 12:00:00;h_vmem 8G" qconf -aq all.q
qconf -mattr exechost complex_values gpu=2 login1

start_node5 &
setsid -w sge_execd # it would otherwise end with the shell that ran `up`
wait $!
await_queue login1
await_queue node5
