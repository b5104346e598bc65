import { statSync } from "node:fs";
import { dirname, join } from "node:path";
import { structuredPatch } from "diff";
import { decodeWithLf, encodeLike } from "../../beans/file/encoding.ts";
import { findStore } from "../../beans/store.ts";
import { locateGit, topOrHere } from "../../git/locate.ts";
import { gitOrUndefined } from "../../git/run.ts";
import { isInside, readIfPresent, realPath, unlessMissing, writeAtomically } from "../../system/disk/files.ts";
import { BatonError } from "../../system/error.ts";
import { plural } from "../../system/text.ts";
import { AGENTS, setupOf } from "../../tasks/setup/agents.ts";
import type { FileEdit } from "../../tasks/setup/edits.ts";
import { command, flag, listChoices, operand } from "../args/command.ts";
import { oneOf } from "../args/values.ts";

interface SetupChange {
  path: string;
  action: "create" | "update" | "unchanged" | "keep";
  /** The lines that go, with `-`, and that come, with `+`. */
  diff: string[];
  /** Why a file is kept as it is. */
  reason?: string;
}

export default command({
  meta: { description: "Install the skills, the start-up hook and the MCP entry for a coding agent, in this project" },
  details:
    "It shows what it changes, keeps what is there, and changes nothing the second time. `agents` is for any tool that reads AGENTS.md and .agents/skills.",
  args: {
    agent: operand(listChoices(AGENTS), oneOf(AGENTS)),
    "dry-run": flag("Show the changes, and write nothing"),
  },
  notOverMcp: "it changes what the agent's own tool runs",
  examples: ["baton setup claude", "baton setup codex --dry-run"],
  async run(args, context) {
    const top = realPath(topOrHere(context.directory));
    const { edits, next } = setupOf(args.agent, top);
    // All are worked out before any is written, so a file that cannot be read leaves the others as they were.
    const planned = Object.entries(edits).map(([path, edit]) => plan(top, path, edit));
    for (const { target, bytes } of args["dry-run"] ? [] : planned) if (bytes) writeAtomically(target, bytes);
    if (Bun.which("baton", { PATH: context.environment.PATH ?? "" }) === null)
      context.progress.warn(
        `these files call \`baton\`, which is not on PATH; put ${context.settings.executable} there`,
      );
    if (findStore(context) === undefined)
      context.progress.warn("there is no bean store here yet; `baton init` makes one");
    const ignored =
      locateGit(top) && (await gitOrUndefined({ context, top }, ["check-ignore", "--", ...Object.keys(edits)]));
    if (ignored)
      context.progress.warn(
        `git ignores ${plural(ignored.split("\n").length, "file")} of these, such as ${ignored.split("\n")[0]}, so other clones will lack them`,
      );
    return { agent: args.agent, written: !args["dry-run"], changes: planned.map(({ change }) => change), next };
  },
  render({ changes, written, next }, terminal) {
    const lines = changes.flatMap(({ path, action, diff, reason }) => [
      `${terminal.paint(action === "unchanged" ? "dim" : "bold", action.padEnd(9))}  ${path}${reason ? `: ${reason}` : ""}`,
      ...(action === "create" && path.endsWith("SKILL.md") ? [] : diff).map(
        (line) => `    ${terminal.paint(line.startsWith("+") ? "green" : "red", line)}`,
      ),
    ]);
    const isSettled = changes.every(({ diff }) => diff.length === 0);
    const outcome = written ? `Commit these, so that every clone has them. ${next}` : "Nothing was written.";
    return [...lines, "", isSettled ? "There is nothing to change." : outcome].join("\n");
  },
});

function plan(top: string, path: string, edit: FileEdit): { change: SetupChange; target: string; bytes?: Uint8Array } {
  // A link is followed, since these files are often shared between tools, but never out of the project.
  const target = realPath(join(top, path));
  if (!isInside(top, target)) {
    throw new BatonError("FILE_ERROR", `${path} leads to ${target}, outside ${top}`, {
      hint: "replace the link with a file or folder of the project's own; nothing was written",
    });
  }
  for (let folder = dirname(target); folder !== top && isInside(top, folder); folder = dirname(folder)) {
    if (unlessMissing(() => statSync(folder))?.isDirectory() === false)
      throw new BatonError("FILE_ERROR", `${folder} is a file, and ${path} needs a folder there`, {
        hint: "move it aside; nothing was written",
      });
  }
  const stored = readIfPresent(target);
  const before = stored && decodeWithLf(stored);
  const after = edit(before, path);
  if (typeof after !== "string") return { target, change: { path, action: "keep", diff: [], reason: after.kept } };
  if (after === before) return { target, change: { path, action: "unchanged", diff: [] } };
  const { hunks } = structuredPatch(path, path, before ?? "", after, "", "", { context: 0 });
  const diff = hunks.flatMap(({ lines }) => lines).filter((line) => /^[+-]/.test(line));
  return {
    target,
    bytes: encodeLike(stored ?? new Uint8Array(), after),
    change: { path, action: stored ? "update" : "create", diff },
  };
}
