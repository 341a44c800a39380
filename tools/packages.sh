# shellcheck shell=bash
# Installs Debian packages, and only the missing ones: a machine that has them all needs no root.
# Programs that Debian lacks come from conda-forge.

missing_packages() {
  local package
  for package; do
    [[ $(dpkg-query -W -f='${db:Status-Status}\n' "$package" 2>/dev/null) =~ (^|$'\n')installed ]] ||
      echo "$package"
  done
}

cannot_install() { # WHY PACKAGE...
  echo "error: cannot install ${*:2}: $1" >&2
  echo "  try, as root: apt-get update && apt-get install --no-install-recommends ${*:2}" >&2
  exit 1
}

need_packages() {
  local missing as_root=()
  if ! command -v dpkg-query >/dev/null; then
    echo "This is not Debian, so nothing is installed. Going on as if these were here: $*" >&2
    return
  fi
  mapfile -t missing < <(missing_packages "$@" | sort -u)
  ((${#missing[@]})) || return 0

  if ((EUID != 0)); then
    command -v sudo >/dev/null || cannot_install "you are not root, and there is no sudo" "${missing[@]}"
    as_root=(sudo)
  fi
  echo "Installing with ${as_root[*]:+sudo }apt-get: ${missing[*]}" >&2
  # One unreachable source fails the update, though the others may hold all that is needed.
  "${as_root[@]}" apt-get update -qq >&2 || echo "apt-get update failed; trying the lists at hand" >&2
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -qq --no-install-recommends -o DPkg::Lock::Timeout=300 "${missing[@]}" >&2 ||
    cannot_install "apt-get failed, as shown above" "${missing[@]}"
}

# Makes build/tools/NAME, one environment a program, so that their libraries cannot conflict.
need_tools() { # [NAME:]PACKAGE=VERSION[,PACKAGE=VERSION...]...
  local tool folder packages
  for tool; do
    folder=$PWD/build/tools/${tool%%[:=]*}
    tool=${tool#*:}
    [[ ! -e $folder/installed-${tool#*=} ]] || continue
    if ! command -v micromamba >/dev/null; then
      echo "There is no micromamba to install ${tool%%=*} with, so its tests will be skipped." >&2
      continue
    fi
    echo "Installing with micromamba: $tool" >&2
    rm -rf "$folder" # another version, or half of one
    IFS=, read -ra packages <<<"$tool"
    micromamba create -q -y -p "$folder" --override-channels -c conda-forge "${packages[@]}" >&2 ||
      { echo "error: cannot install $tool: micromamba failed, as shown above" >&2; exit 1; }
    touch "$folder/installed-${tool#*=}"
  done
}
