// A repository with many relays. One is assigned and claimed by the binary, and the others are copies of it under
// other ids, with their own commits, and with events that are signed anew.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { readDocument } from "../../src/beans/file/document.ts";
import { GLOBAL_ARGS } from "../../src/cli/args/globals.ts";
import { readValues } from "../../src/cli/args/parser/parse.ts";
import { buildContext } from "../../src/cli/context.ts";
import { openMessages } from "../../src/cli/text/messages.ts";
import { writeCommit } from "../../src/git/commit.ts";
import { signMessage } from "../../src/identity/sshsig.ts";
import { createEvent } from "../../src/ledger/create.ts";
import type { StoredEvent } from "../../src/ledger/event.ts";
import { type Ledger, openLedger } from "../../src/ledger/ledger.ts";
import { readSubject } from "../../src/ledger/read.ts";
import { trailersFor } from "../../src/ledger/sync/trailers.ts";
import { importEvents } from "../../src/ledger/write.ts";
import { digestSections } from "../../src/relay/contract/digest.ts";
import { idOf } from "./beans.ts";
import { BINARY, ENVIRONMENT, generated, run, sh } from "./rig.ts";

export const EVENTS_EACH = 20;
const SEED = new Uint8Array(32).fill(7);

interface Model {
  ledger: Ledger;
  id: string;
  /** The assignment and the claim, each with the bean as it then was. */
  steps: { entry: StoredEvent; text: string }[];
}

/** The coordinator's clone. Of `count` relays, the first `open` are claimed, and the rest were given back and cancelled. */
export function relaysOf(count: number, open: number): Promise<string> {
  return generated(`relays-${count}`, async (directory) => {
    const model = await modelIn(directory);
    let tip = run(directory, "git", "rev-parse", "work~2");
    run(directory, "git", "update-ref", "-d", model.ledger.ref);
    for (let index = count - 1; index >= 0; index--)
      tip = await copyOf(model, { id: idOf(index), tip, isOpen: index < open });
    sh(
      directory,
      `git reset -q --hard ${tip}; rm -rf .git/baton; git gc -q --prune=now
      git push -qf origin work ${model.ledger.ref}; ${BINARY} sync`,
    );
  });
}

/** Gives the repository a remote and the branch `work`, and returns the id of a new bean there. */
export function startWork(directory: string): string {
  sh(
    directory,
    `printf 'beans:\\n  path: beans\\n  prefix: demo-\\n' > .beans.yml; git add -A; git commit -qm Start
    rm -rf "$PWD.git"; git init -q --bare "$PWD.git"; git remote add origin "$PWD.git"; git push -qu origin main
    git switch -qc work; git push -qu origin work`,
  );
  return run(directory, BINARY, "create", "Fix paging", "-d", "Page 2 repeats a row.").split(" ")[1] ?? "";
}

export function ledgerIn(directory: string): Promise<Ledger> {
  const start = { words: [], directory, environment: ENVIRONMENT };
  const context = buildContext(start, readValues({}, GLOBAL_ARGS, ""), openMessages(ENVIRONMENT));
  return openLedger({ ...context, rerun: { recall: () => [], note() {} } });
}

async function modelIn(directory: string): Promise<Model> {
  const id = startWork(directory);
  const texts = [
    ["assign", id, "--check", "tests=true", "--as", "cloud"],
    ["claim", id, "--as", "laptop"],
  ].map((words) => {
    run(directory, BINARY, ...words);
    return readFileSync(join(directory, "beans", readdirSync(join(directory, "beans"))[0] ?? ""), "utf8");
  });
  const ledger = await ledgerIn(directory);
  const entries = await readSubject(ledger, `bean:${id}`);
  return {
    ledger,
    id,
    steps: texts.flatMap((text, index) => entries.slice(index, index + 1).map((entry) => ({ entry, text }))),
  };
}

/** Returns the branch's new tip. Only an open relay has its commits, which keeps the making of a large ledger short. */
async function copyOf(
  { ledger, id: modelId, steps }: Model,
  { id, isOpen, ...from }: { id: string; tip: string; isOpen: boolean },
): Promise<string> {
  const subject = `bean:${id}`;
  const entries: StoredEvent[] = [];
  async function add(type: string, actor: string, verbatim: object): Promise<StoredEvent> {
    const entry = await createEvent(ledger.context, {
      type,
      subject,
      actor,
      seen: entries,
      payload: {},
      verbatim,
      sign: async (bytes) => signMessage(bytes, SEED),
    });
    entries.push(entry);
    return entry;
  }
  let { tip } = from;
  for (const step of steps) {
    const [path, content] = [`beans/${id}--fix-paging.md`, step.text.replaceAll(modelId, id)];
    const own = entries[0]
      ? { tip, assignment: entries[0].id }
      : { base: tip, sections: digestSections(readDocument(Buffer.from(content), path).body) };
    const entry = await add(step.entry.type, step.entry.actor, {
      ...JSON.parse(JSON.stringify(step.entry.payload).replaceAll(modelId, id)),
      ...own,
    });
    if (isOpen)
      tip = await writeCommit(ledger.repository, {
        parents: [tip],
        files: [{ path, content }],
        message: `${entry.type} ${id}\n\n${trailersFor(subject, entry)}`,
      });
  }
  const [assignment, claim] = [entries[0]?.id, entries[1]?.payload.claim];
  while (entries.length < EVENTS_EACH - (isOpen ? 0 : 2))
    await add("relay.progress", "actor:agent:laptop", { assignment, claim, text: `Step ${entries.length} is done` });
  if (!isOpen) {
    await add("relay.release", "actor:agent:laptop", { assignment, claim, why: "It is not needed" });
    await add("relay.cancel", "actor:agent:cloud", { assignment });
  }
  await importEvents(ledger, entries);
  return tip;
}
