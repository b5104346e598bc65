import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { packages } from "../../package-lock.json" with { type: "json" };

const LOCKED: Record<string, { version: string; dev?: boolean; devOptional?: boolean; optional?: boolean }> = packages;

/** Bun's npm packages carry no licence text to copy. */
const RUNTIME = `Bun ${Bun.version}

Each binary contains the Bun runtime, which is under the MIT licence. Bun links JavaScriptCore, which is under the
LGPL, and other libraries under their own licences. LICENSE.md in Bun's source, https://github.com/oven-sh/bun, lists
them and says how to relink Bun.`;

function licenceOf(folder: string): string {
  const names = readdirSync(folder).filter((name) => /^(licen[cs]e|copying|notice)/i.test(name));
  if (names.length === 0) throw new Error(`${folder} has no licence file, so it cannot go into a release`);
  return names.map((name) => readFileSync(join(folder, name), "utf8").trim()).join("\n\n");
}

/** Every package that Baton depends on at run time. The bundler's own list would miss those of the board's page. */
export function thirdPartyLicences(root: string): string {
  const sections = Object.entries(LOCKED)
    .filter(([path, { dev, devOptional, optional }]) => path !== "" && !dev && !devOptional && !optional)
    .map(([path, { version }]) => `${path.split("node_modules/").at(-1)} ${version}\n\n${licenceOf(join(root, path))}`);
  return `${[RUNTIME, ...sections].join(`\n\n${"=".repeat(80)}\n\n`)}\n`;
}
