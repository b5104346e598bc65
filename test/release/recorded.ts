// A release never changes, so what it answers is asked once and committed, in `recorded/VERSION/`.
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { testsAll } from "../kit/depth.ts";

/**
 * The list that `ask` gets from the release. `question` is the source of whatever decides that list: when it changes,
 * the release is asked again and the record is rewritten. `BATON_TEST_ALL=1` always asks, and leaves a current record alone.
 */
export async function recorded({ version, name, question }, ask) {
  const path = join(import.meta.dir, "recorded", version, `${name.replaceAll(" ", "-")}.jsonl`);
  const asked = Bun.SHA256.hash(question, "hex");
  const [header, ...rows] = existsSync(path) ? Bun.JSONL.parse(readFileSync(path, "utf8")) : [];
  const isCurrent = header?.asked === asked;
  if (isCurrent && !testsAll) return rows;
  const answers = await ask();
  if (!isCurrent) {
    console.warn(`Recorded what release ${version} answers in ${path}. Commit that file.`);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, [{ asked }, ...answers].map((row) => `${JSON.stringify(row)}\n`).join(""));
  }
  return answers;
}
