import { join } from "node:path";
import { BINARY, newRepository, ROOT, run, sh, type Timing, time } from "./rig.ts";

const SCRIPT = "git fetch, merge, commit and push";

/** Before each run of either, the coordinator assigns one more bean, so both have that commit to fetch. */
export function claim(): Timing[] {
  const coordinator = newRepository("coordinator");
  sh(
    coordinator,
    `rm -rf ../claims.git ../executor; ${BINARY} init; git add -A; git commit -qm Start; git init -q --bare ../claims.git
    git remote add origin "$PWD/../claims.git"; git push -qu origin main; git switch -qc work; git push -qu origin work
    git clone -q --branch work ../claims.git ../executor`,
  );
  let sentence = "";
  function prepare(): void {
    run(coordinator, "git", "pull", "-q");
    const id = run(coordinator, BINARY, "create", "Fix paging", "-d", "Page 2 repeats a row.").split(" ")[1] ?? "";
    sentence = run(coordinator, BINARY, "assign", id, "--check", "tests=true");
  }
  const directory = join(ROOT, "executor");
  const script = "git fetch -q; git merge -q --ff-only; echo >> log; git add log; git commit -qm Claim; git push -q";
  return time(
    [
      { name: SCRIPT, directory, prepare, argv: ["sh", "-ec", script] },
      { name: "claim", directory, prepare, argv: () => [BINARY, "claim", sentence], target: { times: 3, of: SCRIPT } },
    ],
    20,
  );
}
