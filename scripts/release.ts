// Fills dist/release with a binary for each platform, the licences and the checksums. Arguments choose among the platforms.
import { copyFileSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { compile } from "./build.ts";
import { thirdPartyLicences } from "./release/licences.ts";
import { PLATFORMS, withRuntime } from "./release/runtimes.ts";

const ROOT = join(import.meta.dir, "..");
const folder = resolve(ROOT, "dist/release");

const platforms = process.argv.length > 2 ? process.argv.slice(2) : PLATFORMS;
const unknown = platforms.find((platform) => !PLATFORMS.includes(platform));
if (unknown !== undefined) {
  console.error(`error: no platform "${unknown}"\nhint: the platforms are ${PLATFORMS.join(", ")}`);
  process.exit(2);
}

rmSync(folder, { recursive: true, force: true });
mkdirSync(folder, { recursive: true });
copyFileSync(join(ROOT, "LICENSE"), join(folder, "LICENSE"));
writeFileSync(join(folder, "THIRD-PARTY-LICENSES"), thirdPartyLicences(ROOT));
for (const platform of platforms) {
  await withRuntime(platform, (runtime) => compile("src/main.ts", join(folder, `baton-${platform}`), runtime));
  console.error(`Built ${platform}`);
}

const sums = readdirSync(folder)
  .sort()
  .map((name) => `${Bun.SHA256.hash(readFileSync(join(folder, name)), "hex")}  ${name}\n`);
writeFileSync(join(folder, "SHA256SUMS"), sums.join(""));
console.error(`The release is in ${folder}`);
