# Completion for baton in bash. To use it: eval "$(baton completion bash)"
_baton() {
  local line current=${COMP_WORDS[COMP_CWORD]} IFS=$'\n'
  COMPREPLY=()
  # Bash cuts a word at "=" and ":", so Baton gets the line itself, and only what follows the cut is put back.
  [[ $current == [=:] ]] && current=
  while read -r line; do
    case $line in
      :files) compopt -o default 2>/dev/null ;;
      *)
        line=${line%%$'\t'*}
        [[ $line == --*=* && $current != --* ]] && line=${line#*=}
        printf -v line %q "$line"
        COMPREPLY+=("$line")
        ;;
    esac
  done < <(command baton completion bash --line="${COMP_LINE:0:COMP_POINT}" 2>/dev/null)
}
complete -F _baton baton
