#!/bin/bash
# Builds the R package in FOLDER and checks it as CRAN would, less what needs the network or TeX. Even a note fails.
# Its future back end is then tested again under the newest future, if that is installed.
set -euo pipefail
project=$(dirname "$(dirname "$(realpath "$0")")")
rm -rf "$1"
mkdir -p "$1/home" "$1/newest"
cd "$1"
# The examples start runs, which must not join the user's own.
export HOME=$PWD/home NOT_CRAN=true _R_CHECK_CRAN_INCOMING_REMOTE_=false _R_CHECK_SYSTEM_CLOCK_=false
export _R_CHECK_TESTS_NLINES_=0
unset "${!XDG_@}"
# The search for dependency cycles would ask CRAN.
mkdir -p repository/src/contrib
touch repository/src/contrib/PACKAGES
echo "options(repos = c(CRAN = 'file://$PWD/repository'))" >home/.Rprofile

R CMD build "$project/r"
R CMD check --as-cran --no-manual ferry_*.tar.gz
grep -qx 'Status: OK' ferry.Rcheck/00check.log

newest=$project/build/tools/r-peers/bin
[[ -d $newest ]] || exit 0
export PATH=$newest:$PATH R_LIBS=$PWD/newest
R CMD INSTALL --no-docs ferry_*.tar.gz
cd ferry.Rcheck/tests
Rscript -e 'testthat::test_check("ferry", filter = "future")'
