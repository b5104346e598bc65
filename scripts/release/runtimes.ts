// Other platforms' Bun executables. npm fetches them, so that its registry settings and its cache apply.
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { $ } from "bun";
import { packages } from "../../package-lock.json" with { type: "json" };
import type { Runtime } from "../build.ts";

export const PLATFORMS = [
  "linux-x64",
  "linux-x64-musl",
  "linux-arm64",
  "linux-arm64-musl",
  "darwin-x64",
  "darwin-arm64",
  "windows-x64",
];

const LOCKED: Record<string, { version: string; integrity?: string }> = packages;

export async function withRuntime(platform: string, use: (runtime: Runtime) => void): Promise<void> {
  const name = `@oven/bun-${platform.replace("arm64", "aarch64")}`;
  const locked = LOCKED[`node_modules/${name}`];
  if (locked === undefined) throw new Error(`package-lock.json does not list ${name}; run \`npm install\``);
  const folder = mkdtempSync(join(tmpdir(), "baton-runtime-"));
  try {
    const packed = await $`npm pack --prefer-offline --loglevel=error ${name}@${locked.version}`.cwd(folder).text();
    const tarball = readFileSync(join(folder, packed.trim()));
    if (`sha512-${Bun.SHA512.hash(tarball, "base64")}` !== locked.integrity) {
      throw new Error(`${name} does not match its checksum in package-lock.json; check npm's registry setting`);
    }
    await new Bun.Archive(tarball).extract(folder);
    use({
      target: `bun-${platform}`,
      path: join(folder, "package/bin", platform.startsWith("windows") ? "bun.exe" : "bun"),
    });
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
