import { machine } from "../kit/sandbox.ts";

/** A repository with a store whose prefix is `t-`. Each entry is a bean: its id without the prefix, and its YAML. */
export async function project(beans: Record<string, string> = {}) {
  const here = machine();
  await here.git("init", "-q");
  here.write(".beans.yml", "beans:\n  path: beans\n  prefix: t-\n");
  for (const [id, yaml] of Object.entries(beans)) {
    here.write(fileOf(id), `---\n# t-${id}\ntitle: ${id}\nstatus: todo\n${yaml && `${yaml}\n`}---\n\nBody of ${id}.\n`);
  }
  return {
    ...here,
    /** The listed ids, without the prefix, joined by spaces. */
    ids: async (...flags: string[]) =>
      (await here.ok("list", "-q", ...flags)).replace(/^t-/gm, "").replaceAll("\n", " "),
  };
}

export function fileOf(id: string): string {
  return `beans/t-${id}--x.md`;
}
