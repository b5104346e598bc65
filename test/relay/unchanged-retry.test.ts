import { expect, test } from "bun:test";
import { CHECK, prebuilt, readied } from "../kit/team.ts";

/** The work passes for its executor, and fails for its verifier, who gives no cause. */
function failed() {
  return prebuilt(["failedWithoutCause"], async () => {
    const story = await readied(["--check", CHECK, "--check", 'disk=test ! -e "$HOME/full"']);
    await story.coordinator.sh("touch ~/full");
    expect((await story.coordinator.baton("verify", story.id)).code).toBe(5);
    return story;
  });
}

test.concurrent.each([
  ["as it was", true, "baton assign ID"],
  ["with a cause", false, "baton attempt ID --cause 'The disk was full'; baton assign ID"],
  ["with other terms", false, "baton assign ID --check disk=true"],
  [
    "with other code",
    false,
    "git pull -q; echo x > new; git add new; git commit -qm New; git push -q; baton assign ID",
  ],
])("a failed bean that is assigned again %s gets a warning: %p", async (_how, isWarned, script) => {
  const { coordinator, id } = await failed();
  const output = await coordinator.sh(`{ ${script.replaceAll("ID", id)}; } 2>&1`);
  expect(output.includes("attempt 1 failed on disk with no cause recorded")).toBe(isWarned);
});
