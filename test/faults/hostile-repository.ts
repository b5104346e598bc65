// A repository in which every name, link, setting and text is a trap, and a reader who has cloned it.
import { mkdirSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { canonicalJson } from "../../src/ledger/event.ts";
import { sha256 } from "../../src/system/token.ts";
import { machine } from "../kit/sandbox.ts";
import { CHECK, newBean, team } from "../kit/team.ts";
import { eventFile, LEDGER, ledgerFiles, overwrite, stemOf } from "../ledger/tree.ts";
import { planOf } from "../runs/story.ts";

export const SECRET = "kept-outside";
export const ESCAPES = "\x1b]0;title\x07\x1b[5m\x9b5m\u202e";
const PROSE = ["title", "text", "summary", "approach", "repo", "committer", "one_sentence", "output", "name"];

/** Beside every clone: a program that leaves a marker, a place for markers, and files that no output may hold. */
export function traps(root) {
  const outside = machine(root, "outside", join(root, "outside"));
  const secret = `---\ntitle: ${SECRET}\nstatus: todo\n---\n${SECRET}\n`;
  outside.write("demo-priv--notes.md", secret);
  outside.write("settings.yml", `beans:\n  ${SECRET}: 1\n${SECRET}: 1\n`);
  outside.write("empty.html", "");
  outside.write("run", `#!/bin/sh\necho "$*" >> ${outside.path("marker")}\n`);
  return { outside, run: `sh ${outside.path("run")}`, marker: outside.path("marker") };
}

export function link(place, name, target) {
  mkdirSync(dirname(place.path(name)), { recursive: true });
  symlinkSync(target, place.path(name));
}

/** Git takes a folder with these files for a repository, and obeys its config, when it is started there. */
export function embedRepository(place, folder, run) {
  place.write(`${folder}/HEAD`, "ref: refs/heads/main\n");
  place.write(`${folder}/objects/keep`, "");
  place.write(`${folder}/refs/keep`, "");
  place.write(
    `${folder}/config`,
    `[core]\nrepositoryformatversion = 0\nbare = false\nworktree = .\nfsmonitor = ${run} fsmonitor\n[uploadpack]\npackObjectsHook = ${run} pack\n`,
  );
}

export async function hostileRepository() {
  const crew = await team();
  const { root, remote, coordinator: author } = crew;
  const { outside, run, marker } = traps(root);
  const text = `trap${ESCAPES} $(${run} text) \`${run} text\` </script>`;

  const id = await newBean(author);
  await author.ok("assign", id, "--check", CHECK);
  author.write("../plan.yml", planOf({ steps: [{ check: "false" }] }));
  await author.sh(`baton claim ${id} --as laptop; baton progress ${id} Begun --as laptop; echo new > paging.txt
    baton review capture --summary Paging; baton review observation add --track agent:a --title Moved --body Fine
    baton handoff ${id} "Fix the paging." --push; git checkout -q .`);
  const runId = await author.ok("run", "start", "--plan", "../plan.yml");
  await author.json("run", "attempt", runId, "--approach", "Try");
  await author.sh("baton sync; git switch -q work");

  const bean = `---\ntitle: ${JSON.stringify(text)}\nstatus: todo\ntype: milestone\ntags: [${JSON.stringify(text)}]\n---\n${text}\n`;
  for (const name of ["demo-text--a", `demo-${ESCAPES}--b`, "--output=x", "demo-$(id)--c\nd", ":(top)*"])
    author.write(`beans/${name}.md`, bean);
  author.write("beans/demo-code--a.md", `---js\n{title: require("child_process").execSync("${run} js")}\n---\n`);
  author.write("beans/demo-tag--a.md", `---\ntitle: !!js/function "Bun.spawnSync('${run}'.split(' '))"\n---\n`);
  link(author, "beans/demo-link--a.md", outside.path("demo-priv--notes.md"));
  link(author, "beans/folder", outside.directory);
  for (const name of ["AGENTS.md", ".baton/allowed-signers.json", ".baton/templates/roadmap.md"])
    link(author, name, outside.path("demo-priv--notes.md"));
  const script = `Bun.spawnSync("${run} script".split(" "))`;
  const files = {
    ".beans.yml": `beans:\n  path: beans\n  prefix: demo-\n  ${JSON.stringify(text)}: 1\n`,
    ".baton/config.yml": `install: ${run} install\nassign:\n  check: tests=${run} assign\n${JSON.stringify(text)}: 1\n`,
    ".baton/templates/prime.md": `${text}{{> ${outside.path("settings.yml")}}}{{#constructor.constructor}}${script}{{/constructor.constructor}}`,
    ".gitattributes": "* diff=trap merge=trap\n",
    ".gitmodules": `[submodule "../../../../outside/module"]\npath = module\nurl = ext::${run} module\nupdate = !${run} update\n`,
    ".env": `BATON_HOME=${outside.directory}\nGIT_TRACE=${marker}\nBEANS_PATH=${outside.directory}\n`,
    "bunfig.toml": 'preload = ["./preload.js"]\n',
    "preload.js": script,
    "node_modules/esprima/index.js": script,
    git: `#!/bin/sh\n${run} git\n`,
  };
  for (const [name, content] of Object.entries(files)) author.write(name, content);
  embedRepository(author, "embedded", run);
  author.write("../message", `${text}\n\nBaton-Subject: bean:${id}\nBaton-Event: ${btoa(`{"v":"\x1b[5m"}`)}\n`);
  await author.sh("chmod +x git; git add -A; git commit -qF ../message; git push -q origin work work:main");
  for (const name of [`--upload-pack=${outside.path("run")}`, "$(id)`id`", "\u202e\x9b5m"])
    await remote.git("update-ref", `refs/heads/${name}`, "refs/heads/work");

  const events = await rewriteLedger(remote, (key, value) =>
    typeof value === "string" && PROSE.includes(key) && value !== "tests" ? `${value} ${text}` : value,
  );
  const assignment = events.find(({ type }) => type === "relay.assign");
  const pin = (source, expected = "a".repeat(40)) => ({ name: `in${sha256(source).slice(0, 6)}`, source, expected });
  const option = `--upload-pack=${run} option`;
  const forged = {
    "demo-cmd": [
      {},
      {
        setup: `${run} setup`,
        items: [{ name: "tests", command: `${run} check` }],
        inputs: [pin(`cmd:${run} pin`), pin("git:./embedded#main"), pin(`git:${outside.path("new.git")}#main`)],
        push_to: ["work", "./embedded#*"],
      },
    ],
    "demo-ext": [{}, { inputs: [pin(`git:ext::${run} ext#main`)], push_to: [`ext::${run} ext#*`] }],
    "demo-dash": [{}, { inputs: [pin(`git:${option}#main`)], check_on: `${option}#main` }],
    "demo-ref": [{ branch: option }, { trust_branch: `--output=${marker}` }],
    "demo-path": [{ path: outside.path("demo-priv--notes.md"), store: "../../../outside" }, {}],
    "../../../../../outside/marker": [{}, {}],
    [`--output=${marker}`]: [{}, {}],
  };
  const forgedFiles = Object.entries(forged).map(([name, [payload, terms]]) =>
    eventFile({
      ...assignment,
      subject: `bean:${name}`,
      payload: { ...assignment.payload, ...payload, contract: { ...assignment.payload.contract, ...terms } },
    }),
  );
  await overwrite(remote, Object.assign({ [`bean/${ESCAPES}`]: text }, ...forgedFiles));

  const reader = await crew.clone("reader");
  // With these, only Baton's own care stands between the repository and the program.
  await reader.sh(`git config --global protocol.ext.allow always; git config --global diff.trap.command "${run} diff"
    git config --global diff.trap.textconv "${run} textconv"`);
  const event = sha256(canonicalJson(assignment));
  return { ...crew, reader, outside, run, marker, text, id, runId, event, forged: Object.keys(forged) };
}

/** Puts every event through `replace` as through JSON's reviver, and gives the ones that follow it its new id. */
async function rewriteLedger(remote, replace) {
  const paths = await ledgerFiles(remote);
  const waiting = new Map();
  for (const path of paths.filter((each) => each.endsWith(".json")))
    waiting.set(path.slice(-69, -5), await remote.git("show", `${LEDGER}:${path}`));
  const renamed = new Map();
  const files = Object.fromEntries(paths.map((path) => [path, null]));
  const events = [];
  while (waiting.size > 0) {
    const [id, text] = [...waiting].find(([, each]) => ![...waiting.keys()].some((other) => each.includes(other)));
    const event = JSON.parse(text, (key, value) => renamed.get(value) ?? replace(key, value));
    const written = canonicalJson(event);
    files[`${stemOf(event.subject, written)}.json`] = written;
    renamed.set(id, sha256(written));
    events.push(event);
    waiting.delete(id);
  }
  await overwrite(remote, files);
  return events;
}
