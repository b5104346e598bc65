// One tour of all five workflows and a bundle, for any stack of the settings in `settings.ts`.
import { expect } from "bun:test";
import { existsSync } from "node:fs";
import { machine, sandbox } from "../kit/sandbox.ts";
import { follow, hook, newBean } from "../kit/team.ts";
import { planOf } from "../runs/story.ts";

const TRACK = ["--track", "agent:reviewer"];

/** `git` is a folder with the git to use, and `forge` a repository on Gitea to use as the remote. */
export async function tour(settings, { git, forge } = {}) {
  const project = await setUp(settings, { git, forge });
  const { coordinator, clone } = project;
  const [executor, colleague] = await Promise.all([clone("executor"), clone("colleague")]);
  const crew = { ...project, executor, colleague };
  await relay(crew);
  const id = await newBean(coordinator.at(project.store), "Tune the model", "-d", "It is slow.");
  await coordinator.ok("assign", id, "--check", "tuned=grep -qx tuned app/model.bin");
  await bundle(crew, id);
  await handoffAndForm(crew);
  await review(crew);
  await run(crew);
  for (const place of [executor, colleague]) {
    const { checks } = await place.json("doctor");
    expect(checks.filter(({ status }) => status === "problem")).toEqual([]);
  }
  expect(await colleague.json("check", "--ledger")).toMatchObject({ ledger_issues: [] });
}

async function setUp(settings, { git, forge }) {
  const root = sandbox();
  const all = (key) => settings.flatMap((setting) => setting[key] ?? []);
  const url = forge?.cloneUrl ?? `file://${root}/acme/demo.git`;
  const [store = "."] = all("store");
  const [isForked, isLinked, hasHooks] = ["isForked", "isLinked", "hasHooks"].map((key) => all(key).length > 0);
  async function newMachine(name) {
    const plain = machine(root, name);
    const PATH = git ? `${git}:${plain.env.PATH}` : plain.env.PATH;
    const place = plain.with(
      Object.assign({ PATH, BATON_FORMS_DIR: `${plain.home}/forms` }, forge?.gitEnv, ...all("variables")),
    );
    for (const script of all("machine")) await place.sh(script);
    return place;
  }

  const founder = await newMachine("founder");
  founder.write("app/model.bin", "first\n");
  founder.write("docs/café.txt", "Outside the sparse cone\n");
  founder.write(".gitignore", ".env\n");
  await founder.sh(`git init -q; ${all("start")
    .map((script) => `${script};`)
    .join(" ")} mkdir -p ${store}; baton -C ${store} init
    git add -A; git commit -qm Start; git commit -qm 'Déjà vu' --allow-empty; git remote add origin ${url}`);
  if (!forge) {
    await founder.sh(`git init -q --bare ${root}/acme/demo.git; cd ${root}/acme/demo.git
      git config -f config uploadpack.allowFilter true; git config -f config uploadpack.allowAnySHA1InWant true`);
  }
  await founder.sh("git push -q origin main main:work");
  if (!forge) {
    const remote = founder.at(`${root}/acme/demo.git`);
    await hook(remote, "update", '[ "$1" != refs/heads/main ] || { echo "main is protected"; exit 1; }');
    for (const script of all("receive")) await hook(remote, "pre-receive", script);
    if (isForked) await founder.sh(`mkdir ${root}/fork; cp -R ${root}/acme/demo.git ${root}/fork/`);
  }

  async function clone(name) {
    let place = await newMachine(name);
    const from = isForked && name !== "coordinator" ? `file://${root}/fork/demo.git` : url;
    await place.git("clone", "-q", "--origin=origin", "-b", "work", ...all("flags"), from, ".");
    if (from !== url) await place.sh(`git remote add upstream ${url}; git config baton.remote upstream`);
    for (const setting of settings.filter((each) => each.cloned && !(each.isLinked && name === "coordinator")))
      place = place.at((await place.sh(setting.cloned)).match(/^\.\.\/.*/)?.[0] ?? ".");
    place.write(".env", "PRIVATE=1\n");
    return place;
  }
  return { root, store, clone, newMachine, isLinked, hasHooks, coordinator: await clone("coordinator") };
}

async function relay({ coordinator, executor, store, hasHooks }) {
  const id = await newBean(coordinator.at(store), "Fix the model", "-d", "It is naïve.");
  const terms = ["--check", "model=grep -qx second app/model.bin", "--pin", "docs=file:.gitignore"];
  const sentence = await coordinator.ok("assign", id, ...terms);
  await executor.ok("claim", sentence);
  await executor.ok("hooks", "install");
  await executor.ok("progress", id, "Found the cause");
  await coordinator.ok("note", id, "Mind the second line");
  expect((await executor.json("gate", id)).code).toBe("UNREAD_NOTE");
  await executor.sh("echo second > app/model.bin; git commit -qam 'Fix the model'");
  const stray = await executor.run(["git", "push", "origin", "HEAD:refs/heads/stray"]);
  expect(stray.stderr).toContain("outside the limits");
  const unpushed = await executor.json("ready", id);
  expect(unpushed.code).toBe("UNPUSHED_WORK");
  await follow(executor, unpushed.hint);
  if (hasHooks)
    expect(["committed", "pushed"].map((name) => existsSync(`${executor.home}/${name}`))).toEqual([true, true]);
  await executor.ok("ready", id, "-m", "Fixed");
  expect((await coordinator.json("status")).handoffs).toMatchObject([{ id, state: "ready-to-close", failure: null }]);
  expect((await coordinator.json("audit", id)).findings).toEqual([]);
  expect((await coordinator.json("verify", id)).state).toBe("closed");
  await executor.ok("log", id);
}

async function bundle({ root, coordinator, newMachine }, id) {
  await coordinator.ok("bundle", "create", `${root}/out.bundle`, id);
  const laptop = await newMachine("laptop");
  await laptop.sh(`git init -q; baton bundle apply ${root}/out.bundle; baton claim ${id}`);
  expect(laptop.read("app/model.bin")).toBe("second\n");
  await laptop.sh(
    `echo tuned > app/model.bin; git commit -qam Tune; baton ready ${id}; baton bundle create ${root}/back.bundle`,
  );
  await coordinator.sh(`baton bundle apply ${root}/back.bundle; baton sync`);
  expect((await coordinator.json("verify", id)).state).toBe("closed");
}

const WORK = { "app/model.bin": "third\n", "app/new.bin": "unstaged\n", "app/naïve.txt": "untracked\n" };

function filesOf(place, names = Object.keys(WORK)) {
  return Object.fromEntries(names.map((name) => [name, place.read(name)]));
}

async function handoffAndForm({ executor, colleague, store }) {
  const id = await newBean(executor.at(store), "Train the model", "-d", "It forgets.");
  await executor.sh("echo staged > app/new.bin; git add app/new.bin");
  for (const [name, content] of Object.entries(WORK)) executor.write(name, content);
  executor.write("../form.md", "status: in_progress\nprogress: Half\ndecisions: None\nnext: The rest\n");
  await executor.ok("form", "save", "checkpoint", "../form.md", "--bean", id, "--slug", "training");
  await executor.ok("handoff", id, "Fix the training.", "--push");

  await colleague.ok("resume", id);
  expect(filesOf(colleague)).toEqual(WORK);
  expect(await colleague.git("rev-parse", ":app/new.bin")).toBe(await executor.git("rev-parse", ":app/new.bin"));
  expect(colleague.read(".env")).toBe("PRIVATE=1\n");
  expect((await colleague.json("form", "list", "--bean", id)).forms).toMatchObject([{ slug: "training" }]);
}

async function review({ coordinator, colleague }) {
  const { revision } = await colleague.json("review", "capture", "--include-untracked", "--summary", "Train it");
  await colleague.ok("sync");
  await coordinator.ok("sync");
  const on = ["--revision", revision.id];
  expect(await coordinator.ok("review", "diff", revision.id)).toContain("+untracked");
  const check = ["--check-name", "model", "--fresh", "--", "grep -qx third app/model.bin"];
  await coordinator.ok("review", "validation", "run", ...on, ...TRACK, ...check);
  await coordinator.ok("review", "assessment", "add", ...on, ...TRACK, "--assessment", "accepted", "--as", "reviewer");
  await coordinator.ok("review", "checkout", revision.id, "../rebuilt");
  expect(filesOf(coordinator.at("../rebuilt"))).toEqual(WORK);
  expect(existsSync(coordinator.path("../rebuilt/.env"))).toBe(false);
  await coordinator.ok("review", "gate", revision.id);
}

async function run({ coordinator: agent, clone }) {
  const steps = [{ check: "grep -qx fourth app/model.bin" }, { check: "grep -qx sixth app/model.bin" }];
  agent.write("../plan.yml", planOf({ steps }));
  const id = await agent.ok("run", "start", "--plan", "../plan.yml", "--as", "codex");
  for (const [content, verdict] of Object.entries({ fourth: "certified", fifth: "continue" })) {
    agent.write("app/model.bin", `${content}\n`);
    expect(await agent.json("run", "attempt", id, "--approach", "Train again")).toMatchObject({
      verdict,
      delivered: true,
    });
  }
  await agent.ok("run", "stop", id);
  expect(filesOf(agent, ["app/model.bin", ".env"])).toEqual({ "app/model.bin": "fourth\n", ".env": "PRIVATE=1\n" });

  const successor = await clone("successor");
  await successor.ok("run", "decide", id, "--option", "1");
  await successor.ok("run", "resume", id, "--restore", "--as", "codex");
  expect(successor.read("app/model.bin")).toBe("fifth\n");
  successor.write("app/model.bin", "sixth\n");
  const last = await successor.json("run", "attempt", id, "--approach", "Once more", "--as", "codex");
  expect(last).toMatchObject({ verdict: "certified", delivered: true });
}
