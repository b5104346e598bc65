// The prebuilt npm packages: one for each platform's binary, and a small one that depends on them all, optionally.
// npm installs only the one whose `os`, `cpu` and `libc` fit.
import { chmodSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { $ } from "bun";
import { description, engines, license, version } from "../../package.json" with { type: "json" };
import { thirdPartyLicences } from "./licences.ts";
import { PLATFORMS } from "./runtimes.ts";

const ROOT = join(import.meta.dir, "../..");

export interface PackOptions {
  /** The small package's name. A platform's package adds `-PLATFORM` to it. */
  name: string;
  /** Where the tarball goes. */
  folder: string;
}

/** Returns the tarball's path. */
export function packLauncher({ name, folder }: PackOptions): Promise<string> {
  const optionalDependencies = Object.fromEntries(PLATFORMS.map((platform) => [`${name}-${platform}`, version]));
  return pack(
    folder,
    { name, description, bin: { baton: "bin/baton" }, engines, optionalDependencies },
    {
      "bin/baton": readFileSync(join(import.meta.dir, "launcher.cjs")),
      "README.md": readFileSync(join(ROOT, "README.md")),
    },
  );
}

/** Returns the tarball's path. */
export function packBinary(platform: string, binary: string, { name, folder }: PackOptions): Promise<string> {
  const [system, cpu, libc = "glibc"] = platform.split("-");
  const manifest = {
    name: `${name}-${platform}`,
    description: `Baton's binary for ${platform}. Install ${name}, which chooses among these.`,
    os: [system === "windows" ? "win32" : system],
    cpu: [cpu],
    ...(system === "linux" && { libc: [libc] }),
    // Otherwise Yarn keeps the package in a zip file, from which no program can start.
    preferUnplugged: true,
  };
  return pack(folder, manifest, {
    [system === "windows" ? "bin/baton.exe" : "bin/baton"]: readFileSync(binary),
    "THIRD-PARTY-LICENSES": thirdPartyLicences(ROOT),
  });
}

async function pack(folder: string, manifest: object, files: Record<string, string | Buffer>): Promise<string> {
  const staging = mkdtempSync(join(tmpdir(), "baton-package-"));
  const common = {
    "package.json": `${JSON.stringify({ ...manifest, version, license }, null, 2)}\n`,
    LICENSE: readFileSync(join(ROOT, "LICENSE")),
  };
  try {
    for (const [name, content] of Object.entries({ ...common, ...files })) {
      const path = join(staging, name);
      mkdirSync(dirname(path), { recursive: true });
      writeFileSync(path, content);
      chmodSync(path, name.startsWith("bin/") ? 0o755 : 0o644);
    }
    const tarball = await $`npm pack --loglevel=error --pack-destination ${folder}`.cwd(staging).text();
    return join(folder, tarball.trim());
  } finally {
    rmSync(staging, { recursive: true, force: true });
  }
}
