import * as v from "valibot";
import { BatonError, type ErrorParts, oneLine, parseJson, truncate } from "#system";
import type { ForgeAccess } from "./access.ts";

export interface ApiResponse {
  status: number;
  headers: Headers;
  text: string;
}

const FieldError = v.union([
  v.string(),
  v.pipe(
    v.object({ message: v.optional(v.string()), field: v.optional(v.string(), ""), code: v.optional(v.string(), "") }),
    v.transform(({ message, field, code }) => message ?? `${field} ${code}`.trim()),
  ),
]);
const ErrorBody = v.object({ message: v.optional(v.string(), ""), errors: v.nullish(v.array(FieldError), []) });
const MAX_MESSAGE_LENGTH = 300;

export function unreachable(code: string, message: string, hint: string, more?: Partial<ErrorParts>): BatonError {
  return new BatonError(code, message, { kind: "unreachable", hint, ...more });
}

/** Text from the forge, shortened to one line and with the token hidden. */
export function sanitize(access: ForgeAccess, text: string): string {
  return truncate(oneLine(text.replaceAll(access.token, "[token]")), MAX_MESSAGE_LENGTH);
}

/** `action` completes "cannot …". */
export function refusalError(access: ForgeAccess, action: string, reply: ApiResponse): BatonError {
  const { value } = parseJson(reply.text, ErrorBody);
  const forgeMessage = sanitize(access, value ? [value.message, ...value.errors].filter(Boolean).join(": ") : "");
  const { status } = reply;
  const details = [`${access.base} answered ${status}${forgeMessage && `: ${forgeMessage}`}`];
  const refusal = (code: string, cause: string, hint: string) =>
    unreachable(code, `cannot ${action}: ${cause}`, hint, { details, facts: { status, said: forgeMessage } });
  const token = `the token from ${access.source}`;
  if (status === 401) {
    const hint = `it is wrong, expired or revoked: make a new one on ${access.base}`;
    return refusal("FORGE_BAD_TOKEN", `${token} was not accepted`, hint);
  }
  if (status === 423 || (status === 403 && /\barchived\b/i.test(forgeMessage))) {
    const hint = "ask its owner to unarchive it, then run the command again";
    return refusal("FORGE_LOCKED", "the repository is archived", hint);
  }
  if ((status === 403 || status === 422) && /\blocked\b/i.test(forgeMessage)) {
    const hint = "ask a maintainer to unlock it, or use the token of someone with write access";
    return refusal("FORGE_LOCKED", "the conversation is locked", hint);
  }
  if (status === 403) {
    const rights =
      access.kind === "gitea"
        ? "the scopes write:issue and write:repository"
        : "write access to the repository's issues and pull requests, and authorise it for any single sign-on";
    return refusal("FORGE_FORBIDDEN", `${token} may not do that`, `give it ${rights}`);
  }
  if (status === 404) {
    const hint = `check the address, and that ${token} has access to that repository`;
    return refusal("FORGE_NOT_FOUND", "it does not exist, or the token cannot see it", hint);
  }
  if (status === 410) {
    const hint = "use another issue or pull request, or have issues turned on again";
    return refusal("FORGE_GONE", "it was deleted, or the repository has issues turned off", hint);
  }
  if (status >= 500)
    return refusal("FORGE_DOWN", "the forge is failing", "run the command again when it has recovered");
  const hint = "put right what the forge names, then run the command again";
  return refusal("FORGE_REJECTED", "the forge rejected the request", hint);
}

/** Forges give no error codes, so some refusals can only be told apart by the forge's own message. */
export function forgeMessageMatches(error: unknown, pattern: RegExp): boolean {
  return error instanceof BatonError && typeof error.facts.said === "string" && pattern.test(error.facts.said);
}

export function hasStatus(error: unknown, status: number): boolean {
  return error instanceof BatonError && error.facts.status === status;
}
