import { expect, test } from "bun:test";
import { isBuiltin } from "node:module";
import { RESOLUTION } from "../../scripts/build.ts";
import { PROJECT } from "../kit/sandbox.ts";

/** What the bundled code would look for on disk, where it finds the node_modules of the folder that it is started in. */
function loadedAtRunTime(...flags) {
  const code = Bun.spawnSync([process.execPath, "build", "--target=bun", ...flags, "src/main.ts"], {
    cwd: PROJECT,
  }).stdout.toString();
  const uses = [
    ...code.matchAll(
      /(?<!var )\b__require\b(?:\("([^"]+)"\))?|^(?!\s*(?:\/\/|\*)).*(?<![\w."'`])import\((?:"([^"]+)"\))?/gm,
    ),
  ];
  expect(uses).not.toBeEmpty();
  return uses.filter(([, one, other]) => !isBuiltin(one ?? other ?? "")).map(([use]) => use);
}

test("the binary loads nothing at run time but Bun's own modules", () => {
  expect(loadedAtRunTime(RESOLUTION)).toEqual([]);
  expect(loadedAtRunTime()).not.toBeEmpty();
});
