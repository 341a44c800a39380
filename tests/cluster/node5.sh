# shellcheck shell=bash
# `testbed node5 start|stop`: Grid Engine's second host comes up, or dies with all that runs on it.

node=/run/node5 # its namespaces, which outlive its processes

node5_processes() {
  local process
  for process in /proc/[0-9]*; do
    [[ ! $process/ns/net -ef $node/net ]] || echo "${process#/proc/}"
  done
}

stop_node5() {
  local pids
  while mapfile -t pids < <(node5_processes) && ((${#pids[@]})); do
    kill -STOP "${pids[@]}" 2>/dev/null || true # so that none reports another's death
    kill -KILL "${pids[@]}" 2>/dev/null || true
    sleep 0.05
  done
}

start_node5() {
  [[ -z $(node5_processes) ]] || return 0
  # As on a real node, a job's TMPDIR has the same name as on the other host, and other contents.
  nsenter --net=$node/net --uts=$node/uts unshare --mount --propagation slave \
    sh -c 'mount --bind /var/spool/scratch.node5 /var/spool/scratch && setsid -w sge_execd' </dev/null
}

await_queue() { await sh -c "qstat -f | grep '^all.q@$1 .*lx-[a-z0-9]* *$'"; }

node5() {
  [[ -e $node/net ]] || die "start gridengine first"
  case ${1:-} in
    stop) stop_node5 ;;
    start)
      start_node5 &>>/var/log/gridengine.log
      await qping -info node5 "$(getent services sge_execd | grep -o '[0-9]\+')" execd 1
      await_queue node5
      ;;
    *) die "usage: testbed node5 start|stop" ;;
  esac
}
