# Completes ferry in fish. Names come from ferry's own files, so Tab never asks a scheduler or the network.

function __ferry_at -d 'Whether these words, and no more, follow ferry'
    set -l typed (commandline -opc)
    test "$typed[2..]" = "$argv"
end

function __ferry_in -d 'Whether these words follow ferry, and no -- has been typed'
    set -l typed (commandline -opc)
    not contains -- -- $typed; and string match -q -- "$argv *" "$typed[2..] "
end

function __ferry_clusters
    set -l config ~/.config
    test -n "$XDG_CONFIG_HOME"; and set config $XDG_CONFIG_HOME
    for file in $config/ferry/clusters/*.json
        string replace -r '.*/(.*)\.json$' '$1' -- $file
    end
end

function __ferry_runs
    set -l state ~/.local/state
    test -n "$XDG_STATE_HOME"; and set state $XDG_STATE_HOME
    echo last
    command grep -rhso '"name":"[[:alnum:]._+-]*"' $state/ferry/runs | cut -d '"' -f 4
end

function __ferry_folders
    __fish_complete_directories (commandline -ct | string replace -r -- '^--[a-z-]+=' '')
end

complete -c ferry -n __ferry_at -l help -d 'show the help'
complete -c ferry -n __ferry_at -l version -d 'show the version'
# @contexts
