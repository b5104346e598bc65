# Completion for baton in fish. To use it: baton completion fish | source
function __baton_complete
    set -l typed (commandline --current-process --cut-at-cursor | string collect)
    for line in (command baton completion fish --line="$typed" 2>/dev/null)
        if test "$line" = :files
            __fish_complete_path (commandline --current-token)
        else
            printf '%s\n' $line
        end
    end
end
complete --erase --command baton
complete --command baton --no-files --arguments '(__baton_complete)'
