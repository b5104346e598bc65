// The Windows build under wine, with git and sh laid out as Git for Windows has them: only `cmd` is on PATH.
import { copyFileSync, mkdirSync, mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { $ } from "bun";
import { compile } from "../../../scripts/build.ts";
import { withRuntime } from "../../../scripts/release/runtimes.ts";
import { startBridge } from "./bridge.ts";

const COMPILER = "x86_64-w64-mingw32-gcc";

export const hasWine = ["wine", "wineserver", COMPILER].every((program) => Bun.which(program) !== null);

export function windowsPath(path: string): string {
  return `Z:${path.replaceAll("/", "\\")}`;
}

/** `programs` maps the name of each executable to the source that it is compiled from. */
export async function startWine(programs: Record<string, string>) {
  // Bun cannot remove a folder under a mount point here, which rules out /dev/shm.
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "baton-wine-")));
  const prefix = {
    WINEPREFIX: join(folder, "prefix"),
    WINEDEBUG: "-all",
    WINEDLLOVERRIDES: "mscoree,mshtml,winemenubuilder.exe=",
  };
  const env = { PATH: process.env.PATH, HOME: folder, ...prefix };
  await $`${COMPILER} -O1 -shared -o ${folder}/bcryptprimitives.dll ${import.meta.dir}/shim.c -ladvapi32 -lntdll`;
  await $`${COMPILER} -O1 -municode -o ${folder}/bridge.exe ${import.meta.dir}/bridge.c -lws2_32`;
  for (const path of ["cmd/git.exe", "bin/sh.exe", "usr/bin/sh.exe"].map((each) => join(folder, "Git", each))) {
    mkdirSync(dirname(path), { recursive: true });
    copyFileSync(join(folder, "bridge.exe"), path);
  }
  await withRuntime("windows-x64", (runtime) => {
    for (const [name, source] of Object.entries(programs)) compile(source, join(folder, `${name}.exe`), runtime);
  });
  // The server and its services stay up, and must not hold a test's pipes.
  const quietly = (...argv: string[]) => Bun.spawn(argv, { env, stdio: ["ignore", "ignore", "ignore"] }).exited;
  mkdirSync(prefix.WINEPREFIX);
  await quietly("wineserver", "--persistent");
  await quietly("wine", "winecfg", "-v", "win10");
  // The bridge reaches only the drive Z.
  await quietly("wine", "reg", "add", "HKCU\\Environment", "/v", "TEMP", "/d", windowsPath(folder), "/f");
  const bridge = await startBridge();
  const variables = {
    ...prefix,
    ...bridge.variables,
    LC_ALL: "C.UTF-8",
    WINEPATH: windowsPath(join(folder, "Git/cmd")),
  };
  return {
    folder,
    variables,
    program: (name: string) => join(folder, `${name}.exe`),
    async stop() {
      await quietly("wineserver", "--kill");
      await quietly("wineserver", "--wait");
      bridge.stop();
      rmSync(folder, { recursive: true });
    },
  };
}
