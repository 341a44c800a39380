# shellcheck shell=sh
# A job's own words go to a log in the run directory; its tasks' output is kept apart.
ferry_log="${ferry_run:?}/jobs/${ferry_batch:?}-$(uname -n)-$$.log"
if (umask 077 && true >>"$ferry_log") 2>/dev/null; then exec >>"$ferry_log" 2>&1; fi
exec "${ferry_program:?}" _job "$ferry_run" "$ferry_batch"
