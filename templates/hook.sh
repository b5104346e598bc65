#!/bin/sh
# Installed by Baton. As pre-push, it holds `git push` to the limits of a bean that is claimed here.
# Under any name, it runs the hooks that git would have run without it.
name={{name}}
baton={{executable}}
displaced=${0%/*}/$name.before-baton
own=
if {{forwards}}; then
  # This is looked up each time, because the setting can change and the clone can move.
  folder=$(git config --type=path --get core.hooksPath '!/baton/hooks$') || folder=$(git rev-parse --git-common-dir)/hooks
  own=$folder/$name
fi
if [ "$name" != pre-push ] && [ ! -x "$displaced" ]; then
  [ ! -x "$own" ] || exec "$own" "$@"
  exit 0
fi

input=$(cat)
feed() { { [ -z "$input" ] || printf '%s\n' "$input"; } | "$@"; }

if [ "$name" = pre-push ]; then
  if [ -x "$baton" ] || baton=$(command -v baton); then
    feed "$baton" hooks pre-push -- "$1" "$2" || exit
  elif [ -n "$(ls "$(git rev-parse --git-dir)/baton/holdings" 2>/dev/null; git config baton.home)" ]; then
    echo "error: a bean was claimed here, and $0 cannot find baton to apply its limits" >&2
    echo "hint: put baton on PATH, or run \`baton hooks install\` from its new place" >&2
    exit 1
  fi
fi

# If a tool has overwritten a hook of Baton's in the user's folder, the one that Baton had displaced is still there.
stranded=
[ -z "$own" ] || grep -qs '^# Installed by Baton' "$own" || stranded=$own.before-baton
for hook in "$displaced" "$own" "$stranded"; do
  [ ! -x "$hook" ] || feed "$hook" "$@" || exit
done

# Git LFS will not install its hook over this one, and without that hook a push leaves the large files behind.
if [ "$name" = pre-push ] && command -v git-lfs >/dev/null && ! grep -qs 'lfs pre-push' "$displaced" "$own" "$stranded"; then
  if [ -d "$(git rev-parse --git-common-dir)/lfs" ] || git config lfs.storage >/dev/null; then
    feed git lfs pre-push "$@"
  fi
fi
