// Ignored files of every kind. Each has "hush" in its name and its content, so one search finds any leak.
import { everythingIn } from "../kit/team.ts";

export const RULES = { ".gitignore": "*.env\n/data/\n", "app/.gitignore": "/local.*\n", "app/main.txt": "main\n" };
export const PRIVATE = ["hush.env", "data/deep/hush notes", "app/local.hush", "hush.mine", "hush.global"];

export async function addPrivateFiles(place) {
  for (const path of PRIVATE) place.write(path, `hush: ${path} of ${place.home}\n`);
  await place.sh(`echo '*.mine' >> .git/info/exclude; echo '*.global' > ~/excludes
    git config core.excludesFile ~/excludes`);
  return place;
}

export const DROP_ALL_RULES = `echo node_modules/ > .gitignore; rm -f app/.gitignore; : > .git/info/exclude
  git config core.excludesFile /dev/null`;

export function privateFilesIn(place) {
  return place.sh("grep -rI '^hush: ' --exclude-dir=.git . | sort");
}

export async function leaksTo(remote) {
  return (await everythingIn(remote)).match(/.{0,20}hush.{0,20}/g) ?? [];
}
