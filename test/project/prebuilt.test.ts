import { afterAll, beforeAll, describe, expect, test } from "bun:test";
import {
  chmodSync,
  copyFileSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { $ } from "bun";
import { runsWithoutInstalling } from "#system";
import { version } from "../../package.json";
import { packBinary, packLauncher } from "../../scripts/release/packages.ts";
import { PLATFORMS } from "../../scripts/release/runtimes.ts";
import { testsAll } from "../kit/depth.ts";
import { npmRegistry } from "../kit/registry.ts";
import { BINARY, machine, PROJECT } from "../kit/sandbox.ts";
import { newBean, team } from "../kit/team.ts";
import { temporaryFolder } from "../kit/temporary.ts";
import { expectRelay } from "./relay.ts";

const VERSION = `baton ${version}\n`;
const HERE = `${process.platform}-${process.arch}`;
const NAME = "@acme/baton";
const NPX = `npx -y ${NAME}@${version}`;

/** A PATH with these programs and no other, so with no `baton`. */
function pathWith(place, ...programs) {
  const folder = join(place.home, programs.join("-"));
  mkdirSync(folder, { recursive: true });
  for (const program of programs) symlinkSync(Bun.which(program), join(folder, program));
  return folder;
}

/**
 * npm takes far longer to compress the binary than these tests take to run. So unless all are asked for, it packs a
 * small file in the binary's place, which is then overwritten, keeping its mode, in a tarball that is not compressed.
 */
async function packThisBinary(options) {
  if (testsAll) return packBinary(HERE, BINARY, options);
  const tarball = await packBinary(HERE, join(PROJECT, "LICENSE"), options);
  await $`tar -xzf ${tarball}`.cwd(options.folder);
  writeFileSync(join(options.folder, "package/bin/baton"), readFileSync(BINARY));
  await $`tar -cf ${tarball} package && rm -r package`.cwd(options.folder);
  return tarball;
}

describe.skipIf(!process.env.BATON_TEST_INSTALL && !testsAll)("the prebuilt packages", () => {
  let folder = "";
  let tarballs: string[] = [];
  let registry: Awaited<ReturnType<typeof npmRegistry>>;
  beforeAll(async () => {
    folder = temporaryFolder("baton-packages-");
    const options = { name: NAME, folder };
    // npm must not fetch these, so they need no real binary.
    const others = ["darwin-arm64", "linux-x64", "linux-x64-musl", "windows-x64"].filter((each) => each !== HERE);
    tarballs = await Promise.all([
      packLauncher(options),
      packThisBinary(options),
      ...others.map((platform) => packBinary(platform, join(PROJECT, "LICENSE"), options)),
    ]);
    registry = await npmRegistry(tarballs);
  }, 600_000);
  afterAll(async () => {
    await registry.stop();
    rmSync(folder, { recursive: true });
  });

  function npmSettings(user) {
    const settings = { registry: registry.url, cache: join(user.home, "npm"), ignore_scripts: "true" };
    const quiet = { audit: "false", fund: "false", update_notifier: "false" };
    const variables = Object.entries({ ...settings, ...quiet }).map(([key, to]) => [`npm_config_${key}`, to]);
    // Otherwise Node compiles npm anew in each sandbox.
    return { ...Object.fromEntries(variables), NODE_COMPILE_CACHE: join(folder, "compiled") };
  }

  async function install(...words) {
    const user = machine();
    const argv = ["npm", "install", "--global", "--ignore-scripts", "--prefix", user.path("prefix"), ...words];
    const { code, stderr } = await user.with(npmSettings(user)).run(argv);
    expect(code, stderr).toBe(0);
    return { user, baton: user.path("prefix/bin/baton") };
  }

  test("install only this platform's binary, in under 140 MiB, and need no Node after the first run", async () => {
    const { user, baton } = await install(NAME);
    expect(registry.downloads.toSorted()).toEqual([NAME, `${NAME}-${HERE}`]);
    symlinkSync(baton, user.path("beans"));
    const [first, misuse] = await Promise.all([
      user.run([user.path("beans"), "--version"]),
      user.run([baton, "no such"]),
    ]);
    expect(first).toEqual({ code: 0, stdout: VERSION, stderr: "" });
    expect(misuse).toMatchObject({ code: 2, stderr: expect.stringContaining('"no such"') });
    expect(readdirSync(user.path(`prefix/lib/node_modules/${NAME}/bin`))).toEqual(["baton"]);
    expect(Number.parseInt(await user.sh("du -sk prefix"), 10) / 1024).toBeLessThan(140);
    const PATH = pathWith(user, "git", "sh");
    await expectRelay((place, words) => place.with({ PATH }).run([baton, ...words]));
  });

  test("install from their two tarballs, with no registry", async () => {
    const { user, baton } = await install("--offline", ...tarballs.slice(0, 2));
    expect(await user.run([baton, "--version"])).toMatchObject({ code: 0, stdout: VERSION });
  });

  test("run the executor's part of a relay through npx", async () => {
    const user = machine();
    const variables = { ...npmSettings(user), PATH: pathWith(user, "git", "sh", "node", "npx") };
    // It is the executor who is told to use npx. Each start of npx costs several times what Baton does.
    await expectRelay((place, words) =>
      testsAll || place.home.endsWith("executor")
        ? place.with(variables).run([...NPX.split(" "), ...words])
        : place.baton(...words),
    );
  });
});

test("the Brief tells the executor to write an npx line in place of baton, and a workflow refuses that line", async () => {
  const { coordinator, published } = await team({ ".baton/config.yml": `install: ${NPX}\n` });
  const id = await newBean(coordinator);
  await coordinator.ok("assign", id, "--check", "tests=true");
  expect(await published(id)).toContain(`does not have it, write \`${NPX}\` in place of \`baton\`, in every command`);
  expect((await coordinator.baton("setup", "github")).stderr).toContain("does not put it on PATH");
});

test.each([
  [true, "npx baton"],
  [true, `${NPX}\n`],
  [true, "npx --yes --registry https://example.com -p @acme/baton baton"],
  [true, "pnpm dlx @acme/baton"],
  [false, "npm install -g @acme/baton"],
  [false, "npx some-installer add baton"],
  [false, "npx baton --version"],
  [false, "npx fetch-it && cp baton ~/.local/bin"],
  [false, "npx"],
])("whether it runs Baton without installing it is %p of %j", (expected, line) => {
  expect(runsWithoutInstalling(line)).toBe(expected);
});

test("the launcher names what is wrong with the platform's package, and works from Node, from sh and after a move", async () => {
  const place = machine();
  const optionalDependencies = Object.fromEntries(PLATFORMS.map((platform) => [`baton-${platform}`, version]));
  place.write("node_modules/baton/package.json", JSON.stringify({ name: "baton", version, optionalDependencies }));
  const launcher = place.path("node_modules/baton/bin/baton");
  place.write(launcher, "");
  copyFileSync(join(PROJECT, "scripts/release/launcher.cjs"), launcher);
  chmodSync(launcher, 0o755);
  const node = Bun.which("node") ? ["node"] : [process.execPath, "--no-install"];
  const launch = () => place.run([...node, launcher, "a b", "c"]);
  function add(name, version, script) {
    place.write(`node_modules/${name}/package.json`, JSON.stringify({ name, version }));
    mkdirSync(place.path(`node_modules/${name}/bin`), { recursive: true });
    writeFileSync(place.path(`node_modules/${name}/bin/baton`), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
  }
  const failure = (text) => ({ code: 1, stderr: expect.stringMatching(text) });

  expect(await launch()).toMatchObject(failure(`baton-${HERE}.* not installed\nhint: .*--include=optional`));
  add(`baton-${HERE}`, "0.0.1", "true");
  expect(await launch()).toMatchObject(failure(`is 0.0.1, and baton is ${version}`));
  add(`baton-${HERE}`, version, "echo wrong C library >&2; exit 127");
  expect(await launch()).toMatchObject(failure("cannot start .*wrong C library"));
  const working = process.platform === "linux" ? `baton-${HERE}-musl` : `baton-${HERE}`;
  add(working, version, '[ "$1" = --version ] || { printf "%s," "$@"; exit 3; }');
  const passedOn = { code: 3, stdout: "a b,c,", stderr: "" };
  expect(await launch()).toEqual(passedOn);
  expect(await launch()).toEqual(passedOn);
  const withoutNode = place.with({ PATH: "/nowhere" });
  expect(await withoutNode.run([launcher, "a b", "c"])).toEqual(passedOn);

  const moved = place.path("it's moved/node_modules/baton/bin/baton");
  await place.sh(`mkdir "it's moved"; mv node_modules "it's moved"`);
  symlinkSync(Bun.which("node") ?? process.execPath, place.path("node"));
  expect(await place.with({ PATH: place.directory }).run([moved, "a b", "c"])).toEqual(passedOn);
  expect(await withoutNode.run([moved, "a b", "c"])).toEqual(passedOn);
});
