// A handoff as markdown, for its file and for `show`.
import { closeSync, fchmodSync, lstatSync, mkdirSync, openSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { code, escapeHeadings, fenced, inline, listItem } from "#markdown";
import { fillTemplate, formatTime, type Rerun, removePath, systemCode } from "#system";
import handoffText from "../../templates/handoff.md" with { type: "text" };
import type { HandoffMessage } from "./events.ts";

export type HandoffContent = Pick<HandoffMessage["payload"], "handoff" | "summary" | "detail">;

export function handoffMarkdown({ handoff, summary, detail }: HandoffContent, top: string): string {
  const { seam, task, how_to_verify: verify } = handoff;
  const list = (items: readonly string[] = []): string =>
    items.map((item) => listItem(escapeHeadings(inline(item)))).join("\n");
  const beans = seam
    ? [`Bean ${code(seam.anchor_bead)}`, ...(seam.related ?? []).map((id) => `Related bean ${code(id)}`)]
    : [];
  const values = {
    summary: summary && escapeHeadings(summary),
    sentence: escapeHeadings(task.one_sentence),
    report: task.deliverable === "report",
    detail: detail && escapeHeadings(detail),
    doNotTouch: list(handoff.do_not_touch),
    outOfScope: list(handoff.out_of_scope),
    acceptance: list(handoff.acceptance_criteria),
    // Prose starts with a capitalised word, a list or a code span. Anything else is shown as a shell command.
    verify:
      verify && (/^(?:\p{Lu}\p{Ll}|[-*`]|\d+[.)] )/u.test(verify) ? escapeHeadings(verify) : fenced(verify, "sh")),
    references: list([...beans, ...(handoff.references ?? [])]),
    skills: list(handoff.suggested_skills),
  };
  return `${fillTemplate({ name: "handoff.md", text: handoffText }, values, top)}\n`;
}

/** The folder is shared with every user of the machine, so the file is always a new one, and private. */
export function writeHandoffFile(
  markdown: string,
  { folder, slug, now, rerun }: { folder: string; slug: string; now: Date; rerun: Rerun },
): string {
  const earlier = rerun.recall(markdown).at(-1);
  if (
    earlier !== undefined &&
    lstatSync(earlier, { throwIfNoEntry: false })?.isFile() &&
    readFileSync(earlier, "utf8") === markdown
  )
    return earlier;
  mkdirSync(folder, { recursive: true });
  for (let number = 1; ; number++) {
    const path = join(folder, `handoff-${formatTime(now).slice(0, 10)}-${slug}${number === 1 ? "" : `-${number}`}.md`);
    try {
      rerun.note(markdown, path);
      // An exclusive create fails on any symbolic link, even a broken one.
      const file = openSync(path, "wx", 0o600);
      try {
        fchmodSync(file, 0o600);
        writeFileSync(file, markdown);
      } catch (error) {
        removePath(path);
        throw error;
      } finally {
        closeSync(file);
      }
      return path;
    } catch (error) {
      if (systemCode(error) !== "EEXIST") throw error;
    }
  }
}
