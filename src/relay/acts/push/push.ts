import { existsSync } from "node:fs";
import { resolve as resolvePath } from "node:path";
import { isLocalPath, isRemoteUrl } from "../../../git/names.ts";
import { resolveAll } from "../../../git/objects.ts";
import {
  chooseRemote,
  listRemote,
  remotesOf,
  requireNetwork,
  transferTimeout,
  unreachable,
} from "../../../git/remote/remote.ts";
import { openRepository, type Repository } from "../../../git/repository.ts";
import { git, gitErrorLines, tryGit } from "../../../git/run.ts";
import type { Context } from "../../../system/context.ts";
import { expandHome, givenPath } from "../../../system/disk/files.ts";
import { BatonError, isKind, stop, usageError } from "../../../system/error.ts";
import { redact } from "../../../system/redact.ts";
import { openRelay } from "../../store/open.ts";
import { post } from "../../store/write/post.ts";
import { passGate } from "../gate.ts";
import { findClaimLedger } from "./input-clone.ts";
import { type RefUpdate, requireWithinLimits } from "./limits.ts";

export interface PushOptions {
  refspecs: readonly string[];
  force: boolean;
  remote: string | undefined;
  from: string | undefined;
}

export interface PushResult {
  id: string;
  url: string;
  updates: { ref: string; to: string | null; forced: boolean }[];
}

/** `behind` where the remote has commits that the pushed one lacks. */
type PlannedUpdate = RefUpdate & { behind: boolean };

export async function pushForClaim(context: Context, input: string, options: PushOptions): Promise<PushResult> {
  const here = await openRepository(context);
  const synced = await openRelay((await findClaimLedger(here)).ledger, input);
  const { id, relay } = synced;
  const { actor, claim } = await passGate(synced);
  const directory = options.from && givenPath(context, options.from);
  if (directory && !existsSync(directory))
    throw usageError(`there is no directory ${directory}`, "check the value of --from");
  const place = directory ? await openRepository({ ...context, directory }) : here;
  const { name, destination } = await resolveDestination(place, options.remote, context.directory);
  requireNetwork(place, destination);
  const planned = await planUpdates(place, { name, destination }, options);
  const url = await requireWithinLimits(synced, { place, destination, updates: planned });
  const behind = planned.find((update) => update.behind);
  if (behind !== undefined) {
    throw stop("NOT_FAST_FORWARD", `pushing ${behind.ref} would replace what the remote has`, {
      hint: "for a branch, fetch and merge first; replacing anything takes --force, and so an exception",
    });
  }
  const moving = planned.filter(({ from, to }) => from !== to);
  const nameOf = ({ ref, to }: RefUpdate): string => `push ${url} ${ref} ${to}`;
  for (const update of moving) context.rerun.note(nameOf(update), update.forced ? "forced" : "plain");
  // What an earlier run pushed before it was cut short still needs its line.
  const updates = planned.flatMap((update) => {
    const earlier = context.rerun.recall(nameOf(update)).at(-1);
    return moving.includes(update) ? update : earlier ? { ...update, forced: earlier === "forced" } : [];
  });
  if (updates.length === 0) return { id, url, updates: [] };
  // Exactly what was judged is pushed, and a forced update replaces only the commit that was seen there.
  const leases = moving.flatMap(({ ref, from, forced }) => (forced ? `--force-with-lease=${ref}:${from ?? ""}` : []));
  const refspecs = moving.map(({ ref, to }) => `${to ?? ""}:${ref}`);
  const args = ["push", "--no-follow-tags", ...leases, "--", name, ...refspecs];
  const outcome = moving.length > 0 ? await tryGit(place, args, { timeout: transferTimeout(place) }) : undefined;
  if (outcome && outcome.exitCode !== 0) {
    throw new BatonError("PUSH_REFUSED", `the push to ${redact(destination).text} did not go through`, {
      kind: "unreachable",
      details: gitErrorLines(outcome),
      hint: `put right what git reports, or say \`baton report ${id} blocked "…"\``,
    });
  }
  const payload = { url, updates: updates.map(({ ref, to, forced }) => ({ ref, to: to ?? null, forced })) };
  await post(synced, {
    actor,
    type: "relay.push",
    payload: { assignment: relay.assignment.id, claim, ...payload },
  }).catch((error: unknown) => {
    if (!isKind(error, "unreachable", "stop")) throw error;
    context.progress.warn(`the push went through, but its line did not: ${error.message}`);
  });
  return { id, ...payload };
}

async function resolveDestination(
  place: Repository,
  given: string | undefined,
  directory: string,
): Promise<{ name: string; destination: string }> {
  const name = given ?? (await chooseRemote(place))?.name;
  if (name === undefined || !isRemoteUrl(name)) {
    throw usageError(
      name ? `--remote ${name} is not a remote's name or URL` : `${place.top} has no remote`,
      "name one with --remote",
    );
  }
  if (!remotesOf(place).some((remote) => remote.name === name)) {
    const url = isLocalPath(name) ? resolvePath(directory, expandHome(name, place.context.settings.userHome)) : name;
    if (isLocalPath(url) && !name.includes("/") && !existsSync(url)) {
      throw usageError(
        `there is no remote "${name}"`,
        `name one of ${remotesOf(place)
          .map((remote) => remote.name)
          .join(", ")}, or a URL`,
      );
    }
    return { name: url, destination: url };
  }
  const [url = "", another] = (await git(place, ["remote", "get-url", "--push", "--all", "--", name])).split("\n");
  if (another !== undefined)
    throw usageError(`the remote ${name} pushes to more than one URL`, "name one of them with --remote");
  return { name, destination: isLocalPath(url) ? resolvePath(place.top, url) : url };
}

/** Git's own reading of the refspecs, from a dry run. */
async function planUpdates(
  place: Repository,
  target: { name: string; destination: string },
  { refspecs, force }: PushOptions,
): Promise<PlannedUpdate[]> {
  const { refs } = await listRemote(place, { name: target.destination, url: target.destination }, []);
  const updates: PlannedUpdate[] = [];
  for (const refspec of refspecs) {
    const args = ["push", "--dry-run", "--porcelain", "--no-verify", "--no-follow-tags", "--", target.name, refspec];
    const outcome = await tryGit(place, args, { timeout: transferTimeout(place) });
    const lines = [...outcome.stdout.toString().matchAll(/^(.)\t(.*):(refs\/\S+)\t/gm)];
    if (outcome.timedOut) throw unreachable(target.destination, outcome);
    if (lines.length === 0) {
      throw new BatonError("INVALID_REFSPEC", `git cannot push "${refspec}"`, {
        details: gitErrorLines(outcome),
        hint: "name a local branch, or write SOURCE:refs/heads/NAME",
      });
    }
    const commits = await resolveAll(
      place,
      lines.map(([, , source]) => source || "-"),
    );
    for (const [index, [, sign, source, ref = ""]] of lines.entries()) {
      const forced = force || refspec.startsWith("+") || sign === "+" || source === "";
      updates.push({
        ref,
        from: refs.get(ref),
        to: source === "" ? undefined : commits[index],
        forced,
        behind: sign === "!" && !forced,
      });
    }
  }
  return updates;
}
