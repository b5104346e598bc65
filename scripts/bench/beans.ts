// Generated tasks of 2 KB, the same for Baton and for its peer.
import { join } from "node:path";
import { formatBean } from "../../src/beans/change/create.ts";
import { beanFileName } from "../../src/beans/file/name.ts";
import { BINARY, generated, sh, type Trial, write } from "./rig.ts";

const WORDS =
  "retry upload cache index session token parser request worker queue schema column branch mirror export limit header config render socket".split(
    " ",
  );
const STATUSES = ["todo", "todo", "in-progress", "draft", "completed", "completed", "completed", "scrapped"];
/** One body in a hundred has it. */
export const RARE_WORD = "flamingo";

export function idOf(index: number): string {
  return `demo-${((index * 7919 + 1) % 36 ** 4).toString(36).padStart(4, "0")}`;
}

export function taskOf(index: number): { title: string; status: string; body: string } {
  let draws = 0;
  const words = (count: number): string =>
    Array.from({ length: count }, () => WORDS[Bun.hash.xxHash32(`${index} ${draws++}`) % WORDS.length]).join(" ");
  const items = Array.from({ length: 8 }, () => `- [ ] ${words(7)}`).join("\n");
  const body = `${words(100)}.\n\n${items}\n\n${words(100)} ${index % 100 === 0 ? RARE_WORD : "done"}${index % 10 === 3 ? " — ✓" : ""}.`;
  return { title: `Mend the ${words(4)} ${index}`, status: STATUSES[index % STATUSES.length] ?? "", body };
}

/** One in fifty is an epic, with most of the rest under it, and one in ten is blocked by its neighbour. */
export function writeBean(directory: string, index: number, lineEnd = "\n"): void {
  const { title, status, body } = taskOf(index);
  const at = new Date(1_770_000_000_000 + index * 60_000).toISOString().replace(".000", "");
  const fields = {
    title,
    status,
    type: index % 50 === 0 ? "epic" : "task",
    tags: index % 3 === 0 ? ["backend"] : [],
    created_at: at,
    updated_at: at,
    parent: index % 5 === 0 ? "" : idOf(index - (index % 50)),
    blocked_by: index % 10 === 9 ? [idOf(index - 1)] : [],
  };
  const text = formatBean(idOf(index), fields, body).replaceAll("\n", lineEnd);
  write(join(directory, "beans", beanFileName(idOf(index), title)), text);
}

export function storeOf(count: number, lineEnd = "\n"): Promise<string> {
  return generated(`store-${count}${lineEnd === "\n" ? "" : "-crlf"}`, (directory) => {
    write(join(directory, ".beans.yml"), "beans:\n  path: beans\n  prefix: demo-\n");
    for (let index = 0; index < count; index++) writeBean(directory, index, lineEnd);
    // A store in use has a ledger, which `show` and `update` have to look in.
    sh(directory, `git add .beans.yml; git commit -qm Start; ${BINARY} assign ${idOf(1)} --check tests=true`);
  });
}

export function named(work: string, count: number): string {
  return `${work}, ${count.toLocaleString("en")}`;
}

export async function grepOf(count: number): Promise<Trial> {
  return { name: named("grep", count), directory: await storeOf(count), argv: ["grep", "-rc", "^status:", "beans"] };
}
