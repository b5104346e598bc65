// The ledger's tree through plain git, to put there what another version of Baton, or a fault, might.
import { canonicalJson } from "../../src/ledger/event.ts";
import { folderOf } from "../../src/ledger/layout.ts";
import { sha256 } from "../../src/system/token.ts";
import { NOW } from "../kit/sandbox.ts";

export const LEDGER = "refs/baton/ledger";

export async function ledgerFiles(place, ref = LEDGER) {
  return (await place.git("ls-tree", "-r", "--name-only", ref)).split("\n");
}

export function eventText(fields) {
  const plain = { v: 1, type: "later.kind", subject: "bean:x", actor: "actor:agent:a", at: NOW, parents: [] };
  return canonicalJson({ ...plain, nonce: "0", payload: {}, ...fields });
}

/** The path of an event's files, without their endings. */
export function stemOf(subject, text) {
  return `${folderOf(subject)}/${sha256(text)}`;
}

export function signatureOf(stem, signature) {
  return `${stem}.${sha256(signature)}.sig`;
}

/** One event as a map from path to content. */
export function eventFile(fields) {
  const text = eventText(fields);
  return { [`${stemOf(JSON.parse(text).subject, text)}.json`]: text };
}

/** Commits `files` on top of the ledger. A null removes the file. */
export async function overwrite(place, files, ref = LEDGER) {
  const tip = await place.git("for-each-ref", "--format=from %(objectname)", ref);
  const changes = Object.entries(files).map(([path, content]) =>
    content === null ? `D ${path}` : `M 644 inline ${path}\ndata ${Buffer.byteLength(content)}\n${content}`,
  );
  const stream = [`commit ${ref}`, "committer Test <test@example.com> 0 +0000", "data 0", tip, ...changes];
  const { code, stderr } = await place.run(["git", "fast-import", "--quiet"], `${stream.filter(Boolean).join("\n")}\n`);
  if (code !== 0) throw new Error(stderr);
}
