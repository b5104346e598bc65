# Completion for baton in fish. To use it: baton completion fish | source
function __baton_wants_files
    set -l typed (commandline --current-process --cut-at-cursor | string collect)
    set -g __baton_candidates (command baton completion fish --line="$typed" 2>/dev/null)
    test "$__baton_candidates" = :files
end
complete --erase --command baton
complete --command baton --no-files --condition 'not __baton_wants_files' --arguments '$__baton_candidates'
