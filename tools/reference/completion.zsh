#compdef ferry
# Completes ferry in zsh. Names come from ferry's own files, so Tab never asks a scheduler or the network.

_ferry_offer() { # SOURCE [WORD...]
  local -a names=(${@:2})
  case $1 in
    files) _files; return ;;
    folders) _files -/; return ;;
    clusters) names+=(${XDG_CONFIG_HOME:-$HOME/.config}/ferry/clusters/*.json(N:t:r)) ;;
    runs) names+=(last $(command grep -rhso '"name":"[[:alnum:]._+-]*"' \
      ${XDG_STATE_HOME:-$HOME/.local/state}/ferry/runs | cut -d '"' -f 4)) ;;
  esac
  compadd -a names
}

_ferry() {
  local -a specs commands=(
    # @commands
  )
  if ((CURRENT == 2)); then
    if [[ $PREFIX == -* ]]; then compadd -- --help --version; else _describe command commands; fi
    return
  fi
  # What follows -- is the script's own.
  if ((${words[(i)--]} < CURRENT)); then
    _files
    return
  fi
  local verb=
  ((CURRENT == 3)) || verb=$words[3]
  case "$words[2] $verb" in
    # @contexts
    *) return 1 ;;
  esac
  shift words
  ((CURRENT--))
  _arguments : $specs
}

_ferry "$@"
