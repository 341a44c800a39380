#!/bin/bash
# Makes the tarball and the .deb in FOLDER. The first build is the program, and any others are carried for clusters
# of their kind. One of them must run on this machine, to describe itself for the manual page and completions.
#   usage: tools/package.sh FOLDER KIND=PROGRAM [KIND=PROGRAM...]      KIND is x86_64 or aarch64
set -euo pipefail
umask 022
tools=$(dirname "$(realpath "$0")")
project=$(dirname "$tools")
python=/usr/bin/python3
# shellcheck source=tools/libraries.sh
source "$tools/libraries.sh"
declare -A debian_kinds=([x86_64]=amd64 [aarch64]=arm64)

fail() {
  echo "error: $*" >&2
  exit 2
}

put() { install -D -m 644 "$1" "$prefix/$2"; }

put_build() { # KIND=PROGRAM PATH
  install -D --strip --strip-program="${1%%=*}-linux-gnu-strip" "${1#*=}" "$prefix/$2"
}

put_reference() { # FORM PATH
  PYTHONPATH=$tools $python -B -m reference "$native" "$1" >"$work/reference"
  put "$work/reference" "$2"
}

# In a clone only what git tracks, since the examples may have been run.
put_manual() {
  local parts=(LICENSE README.md docs examples)
  mkdir -p "$prefix/share/doc/ferry"
  (cd "$project" && if [[ -e .git ]]; then git ls-files -z "${parts[@]}"; else find "${parts[@]}" -type f -print0; fi) |
    tar -C "$project" --null --files-from=- --mode=u+w,go=rX -c | tar -C "$prefix/share/doc/ferry" -x
}

lay_out_prefix() { # KIND=PROGRAM...
  local build
  put_build "$1" bin/ferry
  for build in "${@:2}"; do put_build "$build" "libexec/ferry/ferry-linux-${build%%=*}"; done
  put_reference man share/man/man1/ferry.1
  put_reference bash share/bash-completion/completions/ferry
  put_reference zsh share/zsh/site-functions/_ferry
  put_reference fish share/fish/vendor_completions.d/ferry.fish
  put_manual
  $python "$tools/licences.py" "$prefix/share/doc/ferry/licences" "$project/build/web" \
    libc6-dev libstdc++6 libgcc-s1 "${library_packages[@]}"
}

# It lists no folders, or unpacking would reset the mode of a private ~/.local, and replace a link with a folder.
make_tarball() {
  (cd "$work" && find "$name" -type f -print0 | LC_ALL=C sort -z |
    tar --null --files-from=- --owner=0 --group=0 --numeric-owner --mtime="@$SOURCE_DATE_EPOCH" -c) |
    gzip -n >"$folder/$name.tar.gz"
  echo "$folder/$name.tar.gz"
}

# Moves the prefix to where Debian keeps each part.
make_deb() {
  local root=$work/deb deb=$folder/ferry_${version}_${debian_kinds[$kind]}.deb maintainer
  local doc=$root/usr/share/doc/ferry
  maintainer=$(sed -n 's/^Authors@R: person("\([^"]*\)", email = "\([^"]*\)".*/\1 <\2>/p' "$project/r/DESCRIPTION")
  mkdir -p "$root/DEBIAN"
  mv "$prefix" "$root/usr"
  mv "$root"/usr/share/zsh/{site-functions,vendor-completions}
  gzip -9n "$root/usr/share/man/man1/ferry.1"
  { cat "$doc/LICENSE"; printf '\nlicences/README lists the libraries in the program.\n'; } >"$doc/copyright"
  printf 'ferry (%s) stable; urgency=medium\n\n  * Version %s.\n\n -- %s  %s\n' \
    "$version" "$version" "$maintainer" "$(date -uRd "@$SOURCE_DATE_EPOCH")" | gzip -9n >"$doc/changelog.gz"
  mkdir -p "$root/usr/share/lintian/overrides"
  printf '%s\n' '# It is copied to clusters, whatever libraries they have.' 'ferry: statically-linked-binary' \
    'ferry: embedded-library' >"$root/usr/share/lintian/overrides/ferry"
  (cd "$root" && find usr -type f -print0 | LC_ALL=C sort -z | xargs -0 md5sum) >"$root/DEBIAN/md5sums"
  cat >"$root/DEBIAN/control" <<END
Package: ferry
Version: $version
Architecture: ${debian_kinds[$kind]}
Maintainer: $maintainer
Installed-Size: $(du -sk --apparent-size "$root/usr" | cut -f 1)
Recommends: openssh-client, rsync
Suggests: r-base-core, graphviz
Section: science
Priority: optional
Description: run a script, or a sweep of it, here or on a cluster
 ferry runs a researcher's script on this machine or on a Slurm, Grid Engine,
 PBS or LSF cluster, and brings the results home. It is one static program,
 which copies itself to each cluster.
END
  dpkg-deb --root-owner-group -Zgzip --build "$root" "$deb" >/dev/null
  echo "$deb"
}

(($# >= 2)) || fail "usage: $0 FOLDER KIND=PROGRAM [KIND=PROGRAM...]"
native=
for build in "${@:2}"; do
  [[ $build == ?*=* && -v debian_kinds[${build%%=*}] ]] || fail "not x86_64=PROGRAM or aarch64=PROGRAM: $build"
  [[ -f ${build#*=} ]] || fail "there is no program ${build#*=}"
  [[ ${build%%=*} != "$(uname -m)" ]] || native=$(realpath "${build#*=}")
done
[[ -n $native ]] || fail "none of the builds runs on this machine: add $(uname -m)=PROGRAM"

# One commit gives the same bytes each time.
export SOURCE_DATE_EPOCH=${SOURCE_DATE_EPOCH:-$(git -C "$project" log -1 --format=%ct 2>/dev/null || date +%s)}
folder=$1
kind=${2%%=*}
version=$("$native" --version | cut -d ' ' -f 2)
name=ferry-$version-linux-$kind
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
prefix=$work/$name

mkdir -p "$folder"
lay_out_prefix "${@:2}"
make_tarball
make_deb
