import { dirname, join } from "node:path";
import { findStore } from "#beans";
import { gitOrUndefined, locateGit, topOrHere } from "#git";
import {
  type Context,
  findProgram,
  namesIn,
  plural,
  realPath,
  removeEmptyFolder,
  removePath,
  writeAtomically,
} from "#system";
import { AGENTS, setupFor } from "./agents.ts";
import { githubSetup, workflowEdits } from "./github.ts";
import { agentsSetUp, type PlannedEdit, planAddition, planRemoval, type SetupChange } from "./plan.ts";

export const SETUP_TARGETS = [...AGENTS, "github"] as const;
type SetupTarget = (typeof SETUP_TARGETS)[number];

export interface SetupResult {
  changes: SetupChange[];
  next: string;
}

export async function installSetup(
  context: Context,
  tool: SetupTarget,
  { dryRun, install }: { dryRun: boolean; install: string | undefined },
): Promise<SetupResult> {
  const { progress, settings } = context;
  const top = realPath(topOrHere(context.directory));
  const { shared, own, next } = tool === "github" ? await githubSetup(context, top, install) : setupFor(tool, top);
  const edits = { ...shared, ...own };
  // Every edit is planned before any is written, so a file that cannot be read leaves the others as they were.
  const planned = Object.entries(edits).map(([path, edit]) => planAddition(top, path, edit));
  if (!dryRun) carryOut(top, planned);
  if (tool !== "github" && !isBatonOnPath(context))
    progress.warn(`these files call \`baton\`, which is not on PATH; put ${settings.executable} there`);
  if (findStore(context) === undefined) progress.warn("there is no bean store here yet; `baton init` makes one");
  const output =
    locateGit(top) && (await gitOrUndefined({ context, top }, ["check-ignore", "--", ...Object.keys(edits)]));
  const ignored = output ? output.split("\n") : [];
  if (ignored.length > 0)
    progress.warn(
      `git ignores ${plural(ignored.length, "file")} of these, such as ${ignored[0]}, so other clones will lack them`,
    );
  return { changes: planned.map(({ change }) => change), next };
}

/** Takes out what `installSetup` added, but for what has been edited since, and what another agent still reads. */
export function removeSetup(context: Context, tool: SetupTarget, { dryRun }: { dryRun: boolean }): SetupResult {
  const top = realPath(topOrHere(context.directory));
  const { shared, own } = tool === "github" ? { shared: {}, own: workflowEdits("") } : setupFor(tool, top);
  const readers = new Map(
    agentsSetUp(top)
      .filter((agent) => agent !== tool)
      .flatMap((agent) => Object.keys(setupFor(agent, top).shared).map((path) => [realPath(join(top, path)), agent])),
  );
  const planned = Object.entries({ ...shared, ...own }).map(([path, edit]): PlannedEdit => {
    const removal = planRemoval(top, path, edit);
    const reader = readers.get(removal.target);
    if (reader === undefined || removal.change.action === "unchanged") return removal;
    return { target: removal.target, change: { path, action: "keep", diff: [], reason: `${reader} reads it too` } };
  });
  if (!dryRun) carryOut(top, planned);
  return { changes: planned.map(({ change }) => change), next: "" };
}

export function isBatonOnPath({ childEnvironment }: Context): boolean {
  return findProgram("baton", childEnvironment) !== undefined;
}

function carryOut(top: string, planned: readonly PlannedEdit[]): void {
  for (const { target, bytes, change } of planned) {
    if (bytes) writeAtomically(target, bytes);
    if (change.action !== "remove") continue;
    removePath(target);
    for (let folder = dirname(target); folder !== top && namesIn(folder).length === 0; folder = dirname(folder))
      removeEmptyFolder(folder);
  }
}
