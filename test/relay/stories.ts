// Beginnings that several files here share.
import { prebuilt, readied } from "../kit/team.ts";

/** A check that passes unless the machine that runs it sets FAIL. */
export const FICKLE = ["--check", 'tests=test -z "$FAIL"'];

export const FICKLE_AND_LINT = [...FICKLE, "--check", "lint=true"];

export const OTHER_BEAN = { "beans/demo-aaaa--other.md": "---\ntitle: Other\nstatus: todo\n---\n" };

/** The work passed for its executor, and failed for its verifier, who gave no cause. */
export function failedOnce(flags = FICKLE) {
  return prebuilt(["failedOnce", flags], async () => {
    const story = await readied(flags);
    const { code, stderr } = await story.coordinator.with({ FAIL: "1" }).baton("verify", story.id);
    if (code !== 5) throw new Error(`verify exited ${code}, and not 5\n${stderr}`);
    return story;
  });
}
