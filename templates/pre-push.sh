#!/bin/sh
# Installed by Baton. While a bean is claimed here, it holds `git push` to that bean's limits.
updates=$(cat)
baton={{executable}}
[ -x "$baton" ] || baton=$(command -v baton) || {
  echo "error: this hook needs baton on PATH; put it there, or delete $0" >&2
  exit 1
}
printf '%s\n' "$updates" | "$baton" hooks pre-push -- "$1" "$2" || exit
earlier={{earlier}}
[ -x "$earlier" ] || exit 0
{ [ -z "$updates" ] || printf '%s\n' "$updates"; } | "$earlier" "$@"
