import { describe, expect, test } from "bun:test";
import { cpSync, existsSync, mkdirSync, readdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import manifest from "../../package.json";
import { testsAll } from "../kit/depth.ts";
import { machine, PROJECT, sandbox } from "../kit/sandbox.ts";
import { expectRelay } from "./relay.ts";

const VERSION = `baton ${manifest.version}\n`;
const skipped = !process.env.BATON_TEST_INSTALL;
if (skipped) console.warn("BATON_TEST_INSTALL is not set, so the tests that install from the npm registry are skipped");

/** The working tree as a repository of its own, so that uncommitted changes are tested too. */
async function source() {
  const place = machine();
  for (const path of ["package.json", "package-lock.json", ".gitignore", "scripts", ...manifest.files]) {
    cpSync(join(PROJECT, path), place.path(path), { recursive: true });
  }
  await place.sh("git init -q; git add -A; git commit -qm Start");
  return place;
}

/** With the real environment, which has npm's registry and cache. */
async function npm(place, ...words) {
  const { code, stdout, stderr } = await place.with(process.env).run(["npm", ...words]);
  expect(code, stderr).toBe(0);
  return stdout.trim();
}

async function install(...words) {
  const user = machine();
  await npm(user, "install", "--global", "--prefer-offline", "--prefix", user.path("prefix"), ...words);
  const installed = user.at("prefix/lib/node_modules/baton");
  expect(
    Object.keys(manifest.devDependencies).filter((name) => existsSync(installed.path(`node_modules/${name}`))),
  ).toEqual([]);
  return { user, installed, baton: user.path("prefix/bin/baton") };
}

/** Node is not on this PATH, so a launcher could not start. */
async function expectNative(baton) {
  const PATH = join(sandbox(), "only");
  mkdirSync(PATH);
  for (const program of ["git", "sh"]) symlinkSync(Bun.which(program), join(PATH, program));
  await expectRelay((place, words) => place.with({ PATH }).run([baton, ...words]));
}

describe.skipIf(skipped)("npm install -g", () => {
  test.skipIf(!testsAll)(
    "of the packed tarball needs no install script, and two first runs at once leave the native binary",
    async () => {
      const checkout = await source();
      const tarball = checkout.path(await npm(checkout, "pack", "--loglevel=error"));
      const { user, installed, baton } = await install("--ignore-scripts", tarball);
      const [version, misuse] = await Promise.all([user.run([baton, "--version"]), user.run([baton, "no such"])]);
      expect(version).toMatchObject({ code: 0, stdout: VERSION });
      expect(misuse).toMatchObject({ code: 2, stderr: expect.stringContaining('"no such"') });
      expect(readdirSync(installed.path("bin"))).toEqual(["baton"]);
      await expectNative(baton);
    },
  );

  test("of a git URL leaves the native binary after the first run, here as the bytecode of other platforms", async () => {
    const { user, baton } = await install(`git+file://${(await source()).directory}`);
    const first = await user.with({ BATON_BYTECODE: "1" }).run([baton, "--version"]);
    expect(first).toMatchObject({ code: 0, stdout: VERSION });
    await expectNative(baton);
  });
});

test("no script makes npm prepare a git install, which would leave a global one as a link to a deleted clone", () => {
  const triggers = ["build", "preinstall", "install", "postinstall", "prepack", "prepare"];
  expect(triggers.filter((name) => manifest.scripts[name])).toEqual([]);
});

test("the runtimes that an install compiles with are the Bun that the tests run with", () => {
  expect(new Set(Object.values(manifest.optionalDependencies))).toEqual(new Set([manifest.devDependencies.bun]));
});

test("the launcher says what is missing: a checkout's build, or a package's runtime", async () => {
  const place = await source();
  const launch = () => place.run([process.execPath, "bin/baton", "--version"]);
  expect(await launch()).toMatchObject({ code: 1, stderr: expect.stringContaining("npm run build") });
  await place.sh("rm package-lock.json");
  expect(await launch()).toMatchObject({ code: 1, stderr: expect.stringContaining("--include=optional") });
});
