import { expect } from "bun:test";
import { newBean, prebuilt, stateOf, team } from "../kit/team.ts";

const LEDGER = "refs/baton/ledger";

export const TASK = "Fix the cache digest.";
export const FILES = {
  "gone.txt": "x\n",
  "both.txt": "1\n",
  "run.sh": "echo\n",
  folder: "a file\n",
  ".gitignore": "*.log\n",
};

export function handedOff(work = "echo mine > paging.txt") {
  return prebuilt(["handedOff", work], async () => {
    const crew = await team(FILES);
    const author = crew.coordinator;
    const id = await newBean(author);
    await author.sh(`git add -A; git commit -qm Bean; git push -q; ${work}`);
    const { code, stderr } = await author.baton("handoff", id, TASK, "--push");
    expect(code).toBe(0);
    return { ...crew, id, author, warned: stderr, next: await crew.clone() };
  });
}

export async function expectNothingChanges(place, words, code) {
  const before = await stateOf(place);
  const remoteLedger = await place.git("ls-remote", "origin", LEDGER);
  const refused = await place.json("resume", ...words);
  expect([refused.exit, refused.code, await stateOf(place)]).toEqual([3, code, before]);
  // No event was written, so the handoff is still open.
  expect(await place.git("for-each-ref", "--format=%(objectname)\t%(refname)", LEDGER)).toBe(remoteLedger);
  return refused;
}
