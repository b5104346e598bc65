// The file through which an agent reports. A sandbox may deny it `baton`, git and the network, but not its own folder.
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { decodeText, isFile, leadsOut, oneLine, removePath, truncate } from "#system";

const FOLDER = ".baton-work";
export const REPORT_FILE = `${FOLDER}/report.txt`;
const MAX_BYTES = 64 * 1024;
const MAX_TEXT = 2000;
/** A key, as a model may decorate it: in a list, under a heading, or in bold. */
const KEY =
  /^[\s#>*_-]*(?:\d+[.)] +)?[*_]*(approach|explain|blocked|refused|question|option)(?: \d+)?[*_]*:[*_]*(?: |$)/i;
const NOTHING = /^(?:|-|no|none|nothing|n\/a)\.?$/i;

export type AgentReport = Record<"approach" | "explain" | "blocked" | "refused" | "question", string | undefined> & {
  options: string[];
};

export function parseReport(text: string): AgentReport {
  const entries = [{ key: "", lines: [] as string[] }];
  for (const line of text.split(/\r?\n/).filter((each) => !each.startsWith("```"))) {
    const [label = "", key] = KEY.exec(line) ?? [];
    if (key !== undefined) entries.push({ key: key.toLowerCase(), lines: [] });
    entries.at(-1)?.lines.push(line.slice(label.length));
  }
  const all = (wanted: string): string[] =>
    entries
      .flatMap(({ key, lines }) => (key === wanted ? truncate(oneLine(lines.join(" ")), MAX_TEXT) : []))
      .filter((value) => !NOTHING.test(value));
  const last = (key: string): string | undefined => all(key).at(-1);
  return {
    approach: last("approach") ?? last(""),
    explain: last("explain"),
    blocked: last("blocked"),
    refused: last("refused"),
    question: last("question"),
    options: all("option").slice(0, 9),
  };
}

/** The folder ignores itself, so that neither Baton nor the agent commits it. */
export function prepareReportFolder(top: string): void {
  removeReportFolder(top);
  mkdirSync(join(top, FOLDER));
  writeFileSync(join(top, FOLDER, ".gitignore"), "*\n");
}

export function removeReportFolder(top: string): void {
  removePath(join(top, FOLDER), { recursive: true, force: true });
}

/** What it says is published, so a link to a file outside the working tree is not followed. */
export async function readReport(top: string): Promise<AgentReport> {
  const path = join(top, REPORT_FILE);
  const isThere = !leadsOut(top, path) && isFile(path);
  return parseReport(isThere ? decodeText(await Bun.file(path).slice(0, MAX_BYTES).bytes()) : "");
}
