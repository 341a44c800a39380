# shellcheck shell=bash
# The Debian packages of the libraries in the program. The build installs them, and a package holds their licences.
# shellcheck disable=SC2034
library_packages=(libfmt-dev libtomlplusplus-dev nlohmann-json3-dev libxxhash-dev libutfcpp-dev libpugixml-dev
  libsqlite3-dev zlib1g-dev libminizip-dev libexpat1-dev libabsl-dev libevent-dev)
