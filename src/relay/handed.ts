// The handed bean as a commit has it.
import { posix } from "node:path";
import { readDocument } from "../beans/document.ts";
import { idOfFileName, namesAnId } from "../beans/name.ts";
import type { Bean } from "../beans/store.ts";
import { listFiles, readBlob, type TreeEntry } from "../git/objects.ts";
import type { Place } from "../git/run.ts";
import { type BatonError, stop } from "../system/error.ts";
import { nameIn } from "./authority.ts";
import { alteredSections } from "./contract/digest.ts";
import type { Opened } from "./open.ts";
import type { Relay } from "./state.ts";

export interface Handed extends Bean {
  /** Its path is from the top of the repository. */
  file: TreeEntry;
  commit: string;
}

/** A bean's place in a repository. */
export interface Whereabouts {
  id: string;
  store: string;
}

export async function filesOfBean(place: Place, commit: string, { id, store }: Whereabouts): Promise<TreeEntry[]> {
  return (await listFiles(place, commit, store)).filter(
    ({ mode, path }) => mode.startsWith("100") && isInStore(store, path) && idOfFileName(posix.basename(path)) === id,
  );
}

/** By its path alone, which tells a bean from a README without reading either. */
export function isBeanFile({ store, prefix }: { store: string; prefix: string }, path: string): boolean {
  const name = posix.basename(path);
  return isInStore(store, path) && (namesAnId(name, prefix) || (store !== "." && !/^[A-Z_]+\.md$/.test(name)));
}

function isInStore(store: string, path: string): boolean {
  // A dot-folder on the route is hidden, and `../` leads out of the store.
  return path.endsWith(".md") && !/(^|\/)\.[^/]*\//.test(posix.relative(`/${store}`, `/${path}`));
}

export async function readHanded(
  place: Place,
  file: TreeEntry,
  { id, store, commit }: Whereabouts & { commit: string },
): Promise<Handed> {
  const bytes = (await readBlob(place, file.id)) ?? Buffer.alloc(0);
  return {
    id,
    path: posix.relative(`/${store}`, `/${file.path}`),
    bytes,
    document: readDocument(bytes, file.path),
    file,
    commit,
  };
}

/** The one file that has the bean's id at the tip of its branch. */
export async function handedBean({
  ledger,
  id,
  relay,
  branch,
  tip,
}: Pick<Opened, "ledger" | "id" | "relay" | "branch" | "tip">): Promise<Handed> {
  const { store, branch: handed } = relay.assignment.payload;
  const files = tip === undefined ? [] : await filesOfBean(ledger.repository, tip, { id, store });
  const [file] = files;
  if (files.length > 1)
    throw duplicated(
      relay,
      files.map(({ path }) => path),
    );
  if (file !== undefined && tip !== undefined) return readHanded(ledger.repository, file, { id, store, commit: tip });
  if (branch === handed && tip !== undefined) {
    throw stop("BEAN_MISSING", `the bean ${id} is missing from ${branch}`, {
      hint: `do not create it; ${tellCoordinator(relay)}${relay.claim ? `, who can hand it over again after \`baton release ${id} --why "…"\`` : ""}`,
    });
  }
  throw stop(
    "BEAN_MISSING",
    `the branch ${handed} is gone${branch === handed ? "" : `, and ${branch} does not have ${id}`}`,
    {
      hint: "name the branch that has the bean now with --branch",
    },
  );
}

export function duplicated(relay: Relay, paths: readonly string[]): BatonError {
  return stop("DUPLICATE_ID", `${paths.length} files have the id ${relay.id}: ${paths.join(" and ")}`, {
    hint: `do not choose between them; ${tellCoordinator(relay)}`,
    facts: { paths },
  });
}

export function requireUnaltered(relay: Relay, bean: Handed): void {
  const { sections, blob } = relay.assignment.payload;
  const altered = alteredSections(bean.document.body, sections);
  if (altered.length === 0) return;
  throw stop(
    "CONTRACT_ALTERED",
    `the contract of ${relay.id} was edited after it was assigned: ${altered.join(", ")}`,
    {
      hint: `\`git diff ${blob.slice(0, 12)} ${bean.file.id.slice(0, 12)}\` shows the edit; undo it if it is yours, and otherwise ${tellCoordinator(relay)}`,
      facts: { altered },
    },
  );
}

export function tellCoordinator(relay: Relay): string {
  return `ask the coordinator, ${nameIn(relay, "coordinator")}`;
}
