#!/bin/sh
# batch.sh SCRIPT [ARGUMENT...]
# Starts R as R CMD BATCH does. That command itself would split the arguments at spaces and expand their wildcards.
# Its variables are named ferry_*, since a shell exports its new value of any name that it inherited.
ferry_script=$1
shift
ferry_name=${ferry_script##*/}
ferry_name=${ferry_name%.[Rr]}
[ "${FERRY_TASKS:-1}" = 1 ] || ferry_name=$ferry_name-$FERRY_TASK
ferry_output=./$ferry_name.Rout

set -f
# R_BATCH makes R end the file with its timings. Tasks share a folder, so they cannot share its .RData.
# shellcheck disable=SC2086 # R_BATCH_OPTIONS is a list of words
R_BATCH=$$ R -f "$ferry_script" --no-restore --no-save --no-readline ${R_BATCH_OPTIONS:-} --args "$@" \
  >"$ferry_output" 2>&1
status=$?

if [ "$status" -ne 0 ] && [ -s "$ferry_output" ]; then
  printf 'The end of %s:\n' "$ferry_name.Rout"
  tail -n 20 "$ferry_output"
fi >&2
exit "$status"
