import { resolve } from "node:path";
import * as v from "valibot";
import { findStore, openStore } from "#beans";
import { locateGit } from "#git";
import {
  BatonError,
  formatTime,
  isInside,
  parseDuration,
  realPath,
  requireFolderOf,
  requireInTree,
  writeAtomically,
} from "#system";
import { command, type Invocation, option } from "../args/command.ts";
import { atMostOne } from "../args/exclusive.ts";
import { duration, filePath } from "../args/values.ts";

const port = v.pipe(
  v.string(),
  v.regex(/^\d{1,5}$/, "is not a port"),
  v.toNumber(),
  v.maxValue(65_535, "is not a port"),
);

export default command({
  meta: { description: "Show what needs a person, and every relay, review, run and bean, on one web page" },
  details: "It serves the page, read-only and on 127.0.0.1 only, and keeps it current until it is interrupted.",
  args: {
    out: option("Write the page to this file, which works offline, and serve nothing", {
      value: "FILE",
      read: v.pipe(filePath, v.notValue("-", "is not a file")),
    }),
    port: option("By default 7420, or any if that is taken; 0 is any", { value: "N", read: port }),
    every: option("How often the remote is asked while a page is open; by default, 30s", {
      value: "DURATION",
      read: duration,
    }),
  },
  notOverMcp: ({ out }) => (out === undefined ? "without --out it never ends" : undefined),
  examples: ["baton board", "baton board --out board.html"],
  async run(args, context): Promise<{ path?: string; url?: string }> {
    atMostOne(args, ["out", "port"]);
    atMostOne(args, ["out", "every"]);
    if (findStore(context) === undefined && locateGit(context.directory) === undefined) openStore(context);
    if (args.out !== undefined) return { path: await writePage(resolve(context.directory, args.out), context) };
    const { serveBoard } = await import("../board/serve.ts");
    return context.progress.aside(async () => {
      await context.emit({
        url: serveBoard(context, { port: args.port, every: parseDuration(args.every ?? "") ?? 30_000 }),
      });
      context.progress.say("The board is read-only, and keeps itself current. Ctrl-C ends it.");
      return new Promise<never>(() => {});
    });
  },
  render: ({ path, url }) => path ?? url ?? "",
});

async function writePage(path: string, context: Invocation): Promise<string> {
  const [{ loadBeanTable }, { loadBoardRecords, loadLoops }, { boardHtml, isBoardHtml }] = await Promise.all([
    import("../board/beans.ts"),
    import("../board/data.ts"),
    import("../board/html.ts"),
  ]);
  requireFolderOf(path, "make it, or name another");
  const top = locateGit(context.directory)?.top;
  if (top !== undefined && isInside(top, path) && realPath(path) !== path)
    requireInTree(top, path, "name a file that is not a link, or the place that it leads to");
  const file = Bun.file(path);
  const start = (): Promise<string> =>
    file
      .slice(0, 2000)
      .text()
      .catch(() => "");
  if (file.size > 0 && !isBoardHtml(await start()))
    throw new BatonError("EXISTS", `${path} is there already, and is not a board`, { hint: "name a new file" });
  const records = await loadBoardRecords(context);
  const beans = await loadBeanTable(context);
  for (const line of [...(records?.warnings ?? []), ...beans.faults]) context.progress.warn(line);
  writeAtomically(
    realPath(path),
    boardHtml({ at: formatTime(context.now()), records, beans, loops: loadLoops(context) }),
  );
  return path;
}
