# shellcheck shell=bash
# Settings and helpers for both sides of the testbed's namespaces.

state=$(realpath -m "${TESTBED_DIR:-/var/tmp/ferry-testbed}")
key_port=${TESTBED_SSH_PORT:-22022}
# shellcheck disable=SC2034 # used by the files that source this one
otp_port=$((key_port + 1))
PATH=/usr/sbin:/usr/bin:/sbin:/bin
umask 022

die() {
  echo "testbed: $*" >&2
  exit 1
}

await() { # retry a command for up to a minute
  local end=$((SECONDS + 60))
  until "$@" &>/dev/null; do
    ((SECONDS < end)) || die "gave up on: $* (see $state/log)"
    sleep 0.1
  done
}
