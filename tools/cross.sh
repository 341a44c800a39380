# shellcheck shell=bash
# The build for aarch64, on an x86-64 machine. Sourced by dev, whose helpers it uses.

# With lists of its own, so that the machine gains no second architecture.
unpack_arm_libraries() { # FOLDER
  local lists=$1.lists libraries=() package
  for package in "${build_packages[@]:?}"; do [[ $package != *-dev ]] || libraries+=("$package"); done
  [[ $(cat "$1/unpacked" 2>/dev/null) != "${libraries[*]}" ]] || return 0
  rm -rf "$1" "$lists"
  mkdir -p "$1" "$lists/partial"
  local apt=(apt-get -qq -o APT::Architecture=arm64 -o APT::Architectures=arm64 -o "Dir::State::Lists=$lists"
    -o Dir::State::status=/dev/null -o Dir::Cache::pkgcache= -o Dir::Cache::srcpkgcache= -o "APT::Sandbox::User=$(id -un)")
  "${apt[@]}" update || echo "apt-get update failed; trying the lists that came" >&2
  (cd "$lists" && "${apt[@]}" download "${libraries[@]}")
  for package in "$lists"/*.deb; do dpkg-deb --extract "$package" "$1"; done
  rm -rf "$lists"
  echo "${libraries[*]}" >"$1/unpacked"
}

cross_build() {
  need_packages "${build_packages[@]:?}" g++-aarch64-linux-gnu
  unpack_arm_libraries "$PWD/build/aarch64/root"
  configure build/aarch64 --toolchain "$PWD/cmake/aarch64.cmake"
  cmake --build build/aarch64 --target ferry
}
