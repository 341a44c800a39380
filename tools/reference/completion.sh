# shellcheck shell=bash
# Completes ferry in bash. Names come from ferry's own files, so Tab never asks a scheduler or the network.

_ferry_clusters() {
  command ls "${XDG_CONFIG_HOME:-$HOME/.config}/ferry/clusters" 2>/dev/null | sed -n 's/\.json$//p'
}

_ferry_runs() {
  echo last
  command grep -rhso '"name":"[[:alnum:]._+-]*"' "${XDG_STATE_HOME:-$HOME/.local/state}/ferry/runs" | cut -d '"' -f 4
}

_ferry_offer() { # SOURCE [WORD...]
  local name
  case $1 in
    files) compopt -o default ;;
    folders) compopt -o dirnames ;;
  esac
  while IFS= read -r name; do
    [[ -z $name || $name != "$word"* ]] || COMPREPLY+=("$name")
  done < <(
    printf '%s\n' "${@:2}"
    case $1 in clusters | runs) "_ferry_$1" ;; esac
  )
}

_ferry() {
  local word=$2 option=$3
  COMPREPLY=()
  if ((COMP_CWORD == 1)); then
    # @commands
    return
  fi
  # What follows -- is the script's own.
  if [[ " ${COMP_WORDS[*]:0:COMP_CWORD} " == *' -- '* ]]; then
    _ferry_offer files
    return
  fi
  # bash splits --on=NAME into three words.
  [[ $option != = ]] || option=${COMP_WORDS[COMP_CWORD - 2]}
  local verb=
  ((COMP_CWORD == 2)) || verb=${COMP_WORDS[2]}
  case "${COMP_WORDS[1]} $verb" in
    # @contexts
  esac
}

complete -F _ferry ferry
