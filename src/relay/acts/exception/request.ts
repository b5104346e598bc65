import { type Ledger, shortEventId } from "#ledger";
import { addressProblem, parseAddress } from "#relay/contract";
import { portableAddress } from "#relay/inputs";
import {
  allowsPush,
  coversRef,
  nameIn,
  parseAllowance,
  type Relay,
  requireTurn,
  unanswered,
  urlsOfGlobs,
} from "#relay/rules";
import { currentActor, openRelay, type PostResult, post, requireTextsFit, send, stoppedExecutor } from "#relay/store";
import { oneLine, stop, usageError } from "#system";

export interface RequestResult extends PostResult {
  request: string;
  allow: string;
  owner: string;
}

export async function requestException(
  ledger: Ledger,
  input: string,
  given: { allow: string; why: string },
): Promise<RequestResult> {
  requireTextsFit({ "--allow": given.allow, "--why": given.why });
  const synced = await openRelay(ledger, input, { allowStale: true });
  const { id, relay } = synced;
  const actor = stoppedExecutor(synced) ?? (await currentActor(ledger, relay));
  requireTurn(relay, "relay.request", actor);
  const allow = exactAllowance(ledger, relay, oneLine(given.allow));
  const waiting = unanswered(relay).find(
    ({ request }) => request.payload.allow === allow && request.payload.why === given.why,
  )?.request;
  const payload = { assignment: relay.assignment.id, allow, why: given.why };
  // Asking the same again must not leave a second request for the gate to wait on.
  const posted = waiting ? await send(synced, waiting) : await post(synced, { actor, type: "relay.request", payload });
  ledger.context.progress.say(
    `Asked the owner, ${nameIn(relay, "owner")}, to allow ${allow}. \`baton wait ${id}\` returns when someone posts.`,
  );
  return { ...posted, request: shortEventId(posted.event), allow, owner: relay.contract.owner };
}

/** Adds the repository's URL to a bare ref where needed, so that the owner sees exactly what a grant would allow. */
function exactAllowance(ledger: Ledger, relay: Relay, written: string): string {
  const allowance = parseAllowance(written);
  const { id } = relay;
  if (/^-*(force|push)$/i.test(written))
    throw usageError(`--allow ${written} names no ref`, "write force:REF or push:REF");
  if (allowance.kind === "retry" && !relay.needsRetryGrant) {
    throw stop("NOT_ESCALATED", `${id} has not failed twice in the same way, so it needs no retry`, {
      hint: `\`baton status ${id}\` shows how it stands`,
    });
  }
  if (allowance.kind === "free-text" && /^[a-z]+:\S+$/i.test(written)) {
    throw usageError(
      `--allow ${written} is neither force:REF nor push:REF`,
      "write one of those, retry, cancel, or the limit in words",
    );
  }
  if (!("ref" in allowance)) return written;
  if (ledger.remote && allowance.url === "" && allowance.ref.startsWith(`${ledger.remote.name}/`)) {
    ledger.context.progress.warn(
      `${allowance.ref} is taken as the name of a branch on the remote, remote's name and all`,
    );
  }
  const { directory } = ledger.context;
  const text = portableAddress(ledger, written.slice(`${allowance.kind}:`.length), { bare: "ref", directory });
  const address = parseAddress(text, "ref");
  const problem = addressProblem(address);
  if (problem !== undefined) throw usageError(`--allow ${written}: ${problem}`, "name one ref, as REF or URL#REF");
  if (written.includes("#") || allowsPush(relay.contract, address)) return `${allowance.kind}:${text}`;
  const urls = urlsOfGlobs(relay.contract.push_to.filter((glob) => coversRef(glob, address.ref)));
  const choices = urls.map((url) => `${allowance.kind}:${url}#${address.ref}`);
  if (choices.length > 1)
    throw usageError(
      `the limits name ${address.ref} in ${choices.length} repositories`,
      `ask for ${choices.join(" or ")}`,
    );
  return choices[0] ?? `${allowance.kind}:${text}`;
}
