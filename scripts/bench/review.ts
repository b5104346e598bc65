import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { BINARY, newRepository, run, sh, type Timing, time, write } from "./rig.ts";

/** A repository in which `count` committed files of 2 KB have each gained a line. */
function changed(count: number): string {
  const directory = newRepository(`review-${count}`);
  const paths = Array.from({ length: count }, (_, index) => join(directory, `part${index % 50}/file${index}.txt`));
  for (const [index, path] of paths.entries()) {
    write(path, Array.from({ length: 60 }, (_, line) => `line ${line} ${Bun.hash(`${index} ${line}`)}\n`).join(""));
  }
  sh(
    directory,
    "git add -A; git commit -qm Start; git gc -q; rm -rf ../pristine-$(basename $PWD); cp -a .git ../pristine-$(basename $PWD)",
  );
  for (const path of paths) appendFileSync(path, "changed\n");
  return directory;
}

export function review(): Timing[] {
  const [small, large] = [changed(1), changed(5000)];
  const prepare = (): void => void sh(large, "rm -rf .git; cp -a ../pristine-$(basename $PWD) .git; sync");
  const [adding, listing] = ["git add -A, 5,000 changed files", "review revision list, 1 file"];
  const capturing = time(
    [
      { name: adding, directory: large, argv: ["git", "add", "-A"], prepare },
      {
        name: "review capture of them",
        directory: large,
        argv: [BINARY, "review", "capture"],
        prepare,
        target: { times: 2, of: adding },
      },
    ],
    7,
  );
  run(small, BINARY, "review", "capture");
  const argv = [BINARY, "review", "revision", "list"];
  const lists = [
    { name: listing, directory: small, argv },
    { name: "review revision list, 5,000 files", directory: large, argv, target: { times: 1.2, of: listing } },
  ];
  return [...capturing, ...time(lists, 30)];
}
