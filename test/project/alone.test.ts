import { expect, test } from "bun:test";
import { copyFileSync, mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { BINARY, PROJECT, sandbox } from "../kit/sandbox.ts";
import { expectRelay } from "./relay.ts";

/** Runs a command with no network interface up, and with an empty folder mounted over the checkout. */
const HIDE = `${Bun.which("mount")} -t tmpfs none "$0" && test ! -e "$0/package.json" && exec "$@"`;
const ISOLATE = [Bun.which("unshare"), "--map-root-user", "--net", "--mount", "sh", "-c", HIDE, PROJECT];
const isolated = ISOLATE[0] !== null && Bun.spawnSync([...ISOLATE, "true"]).success;
if (!isolated) console.warn("unshare cannot make namespaces here, so the lone binary is tested with the network on");

test(`a copy of the binary needs only git and sh${isolated ? ", with no network and no checkout" : ""}`, async () => {
  const root = sandbox();
  const PATH = join(root, "only");
  mkdirSync(PATH);
  for (const program of ["git", "sh"]) symlinkSync(Bun.which(program), join(PATH, program));
  const copy = join(root, "copy");
  copyFileSync(BINARY, copy);
  const start = (place, words) => place.with({ PATH }).run([...(isolated ? ISOLATE : []), copy, ...words]);
  const { coordinator, id } = await expectRelay(start);
  expect((await start(coordinator, ["prime"])).stdout).toContain("baton claim");
  expect(await start(coordinator, ["board", "--out", "board.html"])).toMatchObject({ code: 0 });
  expect(coordinator.read("board.html")).toContain(id);
});
