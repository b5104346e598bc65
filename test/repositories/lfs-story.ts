import { createHash } from "node:crypto";
import { mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { machine } from "../kit/sandbox.ts";
import { newBean, prebuilt, team } from "../kit/team.ts";

/** The filter for one repository only, and no pre-push hook, so nothing but Baton uploads an object. */
export const LOCAL_LFS = "git config core.hooksPath /dev/null; git lfs install --local --skip-repo";
export const TRACK = "echo '*.bin filter=lfs diff=lfs merge=lfs -text' > .gitattributes";

/** A team whose `main` and `work` have a bean and the LFS file `assets/model.bin`. Only that folder has attributes. */
export async function lfsTeam() {
  const crew = await prebuilt(["lfsTeam"], async () => {
    const story = await team();
    const id = await newBean(story.coordinator);
    await story.coordinator.sh(`${LOCAL_LFS}; git remote set-url origin file://${story.url}
      mkdir assets; cd assets; ${TRACK}; echo first > model.bin; git add -A :/; git commit -qm Model
      git lfs push origin work; git push -q origin work work:main`);
    return { ...story, id };
  });
  return { ...crew, lfsClone: (name) => lfsCloneOf(crew, name) };
}

export async function lfsCloneOf({ root, url }, name) {
  const place = machine(root, name);
  await place.sh(`git clone -q --no-checkout file://${url} .; ${LOCAL_LFS}; git checkout -q main`);
  return place;
}

export const oidOf = (content) => createHash("sha256").update(content).digest("hex");

/** The object's path inside a git directory. */
export function objectFile(content) {
  const oid = oidOf(content);
  return `lfs/objects/${oid.slice(0, 2)}/${oid.slice(2, 4)}/${oid}`;
}

/** The same place, with git and a shell on PATH but no git-lfs. */
export function withoutGitLfs(place) {
  const bin = join(place.home, "few-programs");
  mkdirSync(bin);
  for (const program of ["git", "sh"]) symlinkSync(Bun.which(program), join(bin, program));
  return place.with({ PATH: bin });
}
