#!/bin/bash
# debug_r.sh SCRIPT [ARGUMENT...]
# It is Rscript itself that runs the script. debug.R only goes before the task's own start-up file.
export FERRY_R_TESTS=${R_TESTS:-}
R_TESTS=$(CDPATH='' cd -- "$(dirname -- "$0")" && pwd)/debug.R exec Rscript "$@"
