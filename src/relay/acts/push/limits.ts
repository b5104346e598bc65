// Holding a push against the limits. `baton push` and the hook both ask here.

import { posix } from "node:path";
import { filesOfBean, isBeanFile, readCommitted } from "../../../beans/committed.ts";
import { isClosed } from "../../../beans/file/fields.ts";
import { fullRef, shortRef } from "../../../git/names.ts";
import { changesBetween, hasCommit } from "../../../git/objects.ts";
import { type GitPlace, gitList } from "../../../git/run.ts";
import { type BatonError, stop } from "../../../system/error.ts";
import { redact } from "../../../system/redact.ts";
import { alteredSections } from "../../contract/digest.ts";
import { namedUrls, urlsFor } from "../../inputs/addresses.ts";
import { granted, parseAllowance } from "../../rules/allowance.ts";
import { nameIn } from "../../rules/authority.ts";
import { allowsPush } from "../../rules/limits.ts";
import { askCommand } from "../../rules/owner.ts";
import type { Relay } from "../../rules/state.ts";
import type { SyncedRelay } from "../../store/open.ts";

export interface RefUpdate {
  /** The full name on the remote. */
  ref: string;
  /** Undefined for a ref that is new. */
  from: string | undefined;
  /** Undefined for a deletion. */
  to: string | undefined;
  forced: boolean;
}

export interface PushRequest {
  /** The checkout that is pushed from. */
  place: GitPlace;
  /** A URL or an absolute path. */
  destination: string;
  updates: readonly RefUpdate[];
  /** For commits from a bundle, which may also have brought the refs that would make them look like someone else's. */
  distrust?: boolean;
}

/** Returns what the contract calls the destination: empty for the handed repository. */
export async function requireWithinLimits(
  synced: SyncedRelay,
  { place, destination, updates, distrust }: PushRequest,
): Promise<string> {
  const { ledger, id, relay } = synced;
  const urls = await urlsFor(ledger, relay, destination);
  const [url = redact(destination).text] = urls;
  for (const update of updates) {
    const { ref, to, forced } = update;
    const short = shortRef(ref);
    const target = url === "" ? short : `${url}#${short}`;
    // A bare ref in a request means the repository whose limits name it, so `#` marks the handed one where they do.
    const isNamedElsewhere = namedUrls(relay).some(
      (each) => each !== "" && allowsPush(relay.contract, { url: each, ref }),
    );
    const asked = url === "" && isNamedElsewhere ? `#${short}` : target;
    const leave = grantsFor(relay, { urls, ref });
    const refuse = (code: string, message: string, kind: string, details: string[] = []): BatonError =>
      stop(code, message, {
        details,
        hint: `only the owner, ${nameIn(relay, "owner")}, can allow it; ask with ${askCommand(relay, `${kind}:${asked}`)}`,
        facts: { id, ref, url, limits: relay.contract.push_to },
      });
    if ((forced || to === undefined) && !leave.includes("force")) {
      throw refuse(
        "NEEDS_EXCEPTION",
        `${to === undefined ? "deleting" : "forcing"} ${target} needs an exception, and ${id} has none in force`,
        "force",
      );
    }
    if (leave.length === 0 && !urls.some((each) => allowsPush(relay.contract, { url: each, ref }))) {
      throw refuse(
        "OUTSIDE_LIMITS",
        `${target} is outside the limits of ${id}, which allow only ${relay.contract.push_to.join(", ")}`,
        "push",
      );
    }
    if (!urls.includes("") || to === undefined) continue;
    if (ref === fullRef(synced.branch)) await requireBeanIntact(synced, place, to);
    const paths = await changedPaths(place, { ...update, to });
    const trust =
      ref === fullRef(relay.contract.trust_branch ?? "") ? paths.net.filter((path) => path.startsWith(".baton/")) : [];
    if (trust.length > 0) {
      throw stop("TRUST_CHANGE", `this push changes ${trust.join(", ")} on ${short}, which is the trust branch`, {
        hint: "take that change out of your commits: only a person may make it",
        facts: { id, ref, paths: trust },
      });
    }
    const own = posix.basename(relay.assignment.payload.path);
    const others = (distrust ? paths.net : paths.own).filter(
      (path) => isBeanFile(relay.assignment.payload, path) && posix.basename(path) !== own,
    );
    if (others.length > 0 && !leave.includes("push")) {
      throw refuse(
        "OTHER_BEAN",
        `this push creates or edits a bean other than the handed one, so take that out`,
        "push",
        others,
      );
    }
  }
  return url;
}

async function requireBeanIntact({ ledger, id, relay }: SyncedRelay, place: GitPlace, commit: string): Promise<void> {
  const { store, path, sections } = relay.assignment.payload;
  const file = (await filesOfBean(place, commit, { id, store })).find(
    (each) => posix.basename(each.path) === posix.basename(path),
  );
  if (file === undefined) {
    ledger.context.progress.warn(
      `this push leaves the branch without ${path}, which \`baton ready\` needs; commit it again`,
    );
    return;
  }
  const { body, fields } = (await readCommitted(place, file, { id, store, commit })).document;
  const touched = [
    ...(isClosed(fields.status) ? [`its status (${fields.status})`] : []),
    ...alteredSections(body, sections),
  ];
  if (touched.length === 0) return;
  throw stop("NOT_YOUR_ROLE", `this push changes what the executor of ${id} may not: ${touched.join(", ")}`, {
    hint: `undo that edit to ${file.path}; when the work is pushed, \`baton ready ${id}\` hands it to the verifier`,
  });
}

/** The kinds of exception that the owner has signed for exactly this ref. */
export function grantsFor(
  relay: Pick<Relay, "exceptions">,
  { urls, ref }: { urls: readonly string[]; ref: string },
): string[] {
  return granted(relay).flatMap(({ request, signed }) => {
    const allowance = parseAllowance(request.payload.allow);
    return signed && "ref" in allowance && urls.includes(allowance.url) && fullRef(allowance.ref) === ref
      ? allowance.kind
      : [];
  });
}

/** `net` differs from the remote's ref. `own` is the part that unpushed commits made, and a merge did not just bring. */
async function changedPaths(
  place: GitPlace,
  { from, to }: RefUpdate & { to: string },
): Promise<{ net: string[]; own: string[] }> {
  const log = ["log", "--no-merges", "--no-renames", "--no-show-signature", "--format=", "--name-only", "-z"];
  const touched = [...new Set(await gitList(place, [...log, to, "--not", "--remotes", "--"]))];
  if (from === undefined || !(await hasCommit(place, from))) return { net: touched, own: touched };
  const net = (await changesBetween(place, from, to)).map(({ path }) => path);
  return { net, own: touched.filter((path) => net.includes(path)) };
}
