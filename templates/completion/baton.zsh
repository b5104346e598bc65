#compdef baton
# Completion for baton in zsh. To use it, after compinit: eval "$(baton completion zsh)"
_baton() {
  local line
  local -a candidates
  for line in ${(f)"$(command baton completion zsh --line="${words[1,CURRENT-1]} $PREFIX" 2>/dev/null)"}; do
    if [[ $line == :files ]]; then
      compset -P '--*='
      _files
      return
    fi
    candidates+=("${${line%%$'\t'*}//:/\\:}:${line#*$'\t'}")
  done
  _describe baton candidates
}
if [[ $funcstack[1] == _baton ]]; then _baton; else compdef _baton baton; fi
