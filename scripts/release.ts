// Fills dist/release with a binary for each platform, the licences and the checksums, and dist/npm with the prebuilt
// packages. Arguments choose among the platforms, and `--name` names the packages.
import { copyFileSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { parseArgs } from "node:util";
import manifest from "../package.json" with { type: "json" };
import { compile } from "./build.ts";
import { thirdPartyLicences } from "./release/licences.ts";
import { packBinary, packLauncher } from "./release/packages.ts";
import { PLATFORMS, withRuntime } from "./release/runtimes.ts";

const ROOT = join(import.meta.dir, "..");
const folder = resolve(ROOT, "dist/release");

function refuse(problem: string, hint: string): never {
  console.error(`error: ${problem}\nhint: ${hint}`);
  process.exit(2);
}

function readArguments(): { name: string; platforms: string[] } {
  try {
    const options = { name: { type: "string", default: manifest.name } } as const;
    const { values, positionals } = parseArgs({ options, allowPositionals: true });
    return { name: values.name, platforms: positionals.length > 0 ? positionals : PLATFORMS };
  } catch (error) {
    return refuse(
      error instanceof Error ? error.message : String(error),
      "npm run release -- [--name NAME] [PLATFORM…]",
    );
  }
}

const { name, platforms } = readArguments();
const unknown = platforms.find((platform) => !PLATFORMS.includes(platform));
if (unknown !== undefined) refuse(`no platform "${unknown}"`, `the platforms are ${PLATFORMS.join(", ")}`);
if (!/^(@[a-z\d][a-z\d._-]*\/)?[a-z\d][a-z\d._-]*$/.test(name))
  refuse(`"${name}" cannot be a package's name`, "write it in lower case, like baton or @acme/baton");
const packages = { name, folder: resolve(ROOT, "dist/npm") };

for (const each of [folder, packages.folder]) {
  rmSync(each, { recursive: true, force: true });
  mkdirSync(each, { recursive: true });
}
copyFileSync(join(ROOT, "LICENSE"), join(folder, "LICENSE"));
writeFileSync(join(folder, "THIRD-PARTY-LICENSES"), thirdPartyLicences(ROOT));
for (const platform of platforms) {
  const binary = join(folder, `baton-${platform}${platform.startsWith("windows") ? ".exe" : ""}`);
  await withRuntime(platform, (runtime) => compile("src/main.ts", binary, runtime));
  await packBinary(platform, binary, packages);
  console.error(`Built ${platform}`);
}
await packLauncher(packages);

const sums = readdirSync(folder)
  .sort()
  .map((file) => `${Bun.SHA256.hash(readFileSync(join(folder, file)), "hex")}  ${file}\n`);
writeFileSync(join(folder, "SHA256SUMS"), sums.join(""));
console.error(`The release is in ${folder}, and its packages are in ${packages.folder}`);
