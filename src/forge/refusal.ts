import * as v from "valibot";
import { parseJson } from "../system/disk/json.ts";
import { BatonError } from "../system/error.ts";
import { oneLine, truncate } from "../system/text.ts";
import type { ForgeAccess } from "./access.ts";

export interface ApiResponse {
  status: number;
  headers: Headers;
  text: string;
}

const Fault = v.union([
  v.string(),
  v.pipe(
    v.object({ message: v.optional(v.string()), field: v.optional(v.string(), ""), code: v.optional(v.string(), "") }),
    v.transform(({ message, field, code }) => message ?? `${field} ${code}`.trim()),
  ),
]);
const Complaint = v.object({ message: v.optional(v.string(), ""), errors: v.nullish(v.array(Fault), []) });
const LONGEST_COMPLAINT = 300;
/** What GitHub asks for when a secondary limit names no time. */
const DEFAULT_PAUSE = 60_000;
const LONGEST_PAUSE = 7 * 86_400_000;

export function unreachable(code: string, message: string, hint: string): BatonError {
  return new BatonError(code, message, { kind: "unreachable", hint });
}

/** Words from the other side, fit for one line of a terminal. */
export function sanitize(access: ForgeAccess, text: string): string {
  return truncate(oneLine(text.replaceAll(access.token, "[token]")), LONGEST_COMPLAINT);
}

/** Milliseconds until a rate limit ends, if that is what this reply is. */
export function retryDelay(reply: ApiResponse, now: Date): number | undefined {
  if (reply.status !== 403 && reply.status !== 429) return undefined;
  const { headers } = reply;
  // The times in the headers are on the forge's clock, and this machine's may be days off.
  const there = Date.parse(headers.get("date") ?? "") || now.getTime();
  const after = headers.get("retry-after");
  let pause = DEFAULT_PAUSE;
  if (after !== null) pause = /^\d+$/.test(after) ? Number(after) * 1000 : Date.parse(after) - there;
  else if (headers.get("x-ratelimit-remaining") === "0") {
    pause = Number(headers.get("x-ratelimit-reset") ?? Number.NaN) * 1000 - there;
  } else if (reply.status === 403 && !/rate limit|abuse detection/i.test(reply.text)) return undefined;
  return Number.isNaN(pause) ? DEFAULT_PAUSE : Math.min(Math.max(pause, 0), LONGEST_PAUSE);
}

/** `action` completes "cannot …". */
export function refusalError(access: ForgeAccess, action: string, reply: ApiResponse): BatonError {
  const { value } = parseJson(reply.text, Complaint);
  const said = sanitize(access, value ? [value.message, ...value.errors].filter(Boolean).join(": ") : "");
  const { code, cause, hint } = explain(access, reply.status, said);
  return new BatonError(code, `cannot ${action}: ${cause}`, {
    kind: "unreachable",
    hint,
    details: [`${access.base} answered ${reply.status}${said && `: ${said}`}`],
    facts: { status: reply.status, said },
  });
}

function explain(access: ForgeAccess, status: number, said: string): { code: string; cause: string; hint: string } {
  const token = `the token from ${access.source}`;
  if (status === 401) {
    const hint = `it is wrong, expired or revoked: make a new one on ${access.base}`;
    return { code: "FORGE_BAD_TOKEN", cause: `${token} was not accepted`, hint };
  }
  if (status === 423 || (status === 403 && /\barchived\b/i.test(said))) {
    const hint = "ask its owner to unarchive it, then run the command again";
    return { code: "FORGE_LOCKED", cause: "the repository is archived", hint };
  }
  if ((status === 403 || status === 422) && /\blocked\b/i.test(said)) {
    const hint = "ask a maintainer to unlock it, or use the token of someone with write access";
    return { code: "FORGE_LOCKED", cause: "the conversation is locked", hint };
  }
  if (status === 403) {
    const rights =
      access.kind === "gitea"
        ? "the scopes write:issue and write:repository"
        : "write access to the repository's issues and pull requests, and authorise it for any single sign-on";
    return { code: "FORGE_FORBIDDEN", cause: `${token} may not do that`, hint: `give it ${rights}` };
  }
  if (status === 404) {
    const hint = `check the address, and that ${token} has access to that repository`;
    return { code: "FORGE_NOT_FOUND", cause: "it does not exist, or the token cannot see it", hint };
  }
  if (status === 410) {
    const hint = "use another issue or pull request, or have issues turned on again";
    return { code: "FORGE_GONE", cause: "it was deleted, or the repository has issues turned off", hint };
  }
  if (status >= 500) {
    return { code: "FORGE_DOWN", cause: "the forge is failing", hint: "run the command again when it has recovered" };
  }
  const hint = "put right what the forge names, then run the command again";
  return { code: "FORGE_REJECTED", cause: "the forge rejected the request", hint };
}
