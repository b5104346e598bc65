import type * as v from "valibot";
import { BatonError, type Context, formatSpan, formatTime, hasCode, messageOf, parseJson, systemCode } from "#system";
import type { ForgeAccess } from "./access.ts";
import { type ApiResponse, refusalError, retryDelay, sanitize, unreachable } from "./refusal.ts";

export interface ForgeClient {
  context: Context;
  access: ForgeAccess;
}

interface ApiRequest<T> {
  /** Completes "cannot …". */
  action: string;
  /** By default, GET. */
  method?: "POST" | "PATCH";
  /** Relative to the API's base URL. */
  path: string;
  query?: Readonly<Record<string, string>>;
  body?: Readonly<Record<string, unknown>>;
  reply: v.GenericSchema<unknown, T>;
}

type ApiResult<T> = { value: T; headers: Headers };

/** Characters in a body. Gitea sets no limit; this one keeps a request under the 1 MiB that a proxy commonly allows. */
export const BODY_LIMITS = { github: 65_536, gitea: 262_144 };
const DEFAULT_TIMEOUT = 30_000;
const MAX_TIMER = 2 ** 31 - 1;
/** Gitea gives a whole thread in one reply. */
const MAX_REPLY_BYTES = 64 * 2 ** 20;
const PAGE_SIZES = { github: { per_page: "100" }, gitea: { limit: "50" } };
const MAX_PAGES = 200;
const MAX_REDIRECTS = 5;
const MAX_ATTEMPTS = 3;
const RETRY_DELAY = 250;
const REDIRECTS = [301, 302, 307, 308];

export function requireOnline(context: Context, base: string): void {
  if (!context.settings.offline) return;
  throw unreachable("OFFLINE", `cannot reach ${base} while offline`, "run it without --offline and BATON_OFFLINE");
}

export function requireBodyFits(client: ForgeClient, action: string, body: string): void {
  const limit = BODY_LIMITS[client.access.kind];
  const { length } = [...body];
  if (length <= limit) return;
  const message = `cannot ${action}: the text has ${length} characters, and the limit is ${limit}`;
  throw unreachable("FORGE_TOO_LONG", message, "shorten it, and commit the rest as a file");
}

export function repositoryPath({ owner, repo }: { owner: string; repo: string }): string {
  return `/repos/${encodeURIComponent(owner)}/${encodeURIComponent(repo)}`;
}

/** For a request that is safe to repeat. */
export async function request<T>(client: ForgeClient, call: ApiRequest<T>): Promise<T> {
  return (await requestWithRetries(client, call)).value;
}

/** The next page's URL is built here and not taken from the `Link` header, so a reply cannot send the token elsewhere. */
export async function requestAllPages<T extends { id: number }>(
  client: ForgeClient,
  call: ApiRequest<T[]>,
): Promise<T[]> {
  const size = PAGE_SIZES[client.access.kind];
  const items = new Map<number, T>();
  for (let page = 1; page <= MAX_PAGES; page++) {
    const query = { ...call.query, ...size, page: String(page) };
    const { value, headers } = await requestWithRetries(client, { ...call, query });
    const before = items.size;
    for (const item of value) items.set(item.id, item);
    const more = /rel="?next\b/.test(headers.get("link") ?? "") || Number(headers.get("x-total-count")) > items.size;
    // Gitea ignores `page` for an issue's comments, and would give the same ones for ever.
    if (!more || items.size === before) return [...items.values()];
  }
  const message = `cannot ${call.action}: there are more than ${MAX_PAGES} pages`;
  throw unreachable("FORGE_TOO_LARGE", message, "use a new issue or pull request");
}

/** For a request that must take effect once. After a lost reply, `find` checks whether the request got through. */
export async function createOnce<T>(
  client: ForgeClient,
  call: ApiRequest<T>,
  find: () => Promise<T | undefined>,
): Promise<T> {
  for (let attempt = 1; ; attempt++) {
    try {
      return (await requestOnce(client, call)).value;
    } catch (error) {
      if (!isOutcomeUnknown(error)) throw error;
      await Bun.sleep(RETRY_DELAY * attempt);
      const found = await find().catch((reason: unknown) => {
        const message = `cannot tell whether ${client.access.base} took the request`;
        const hint = "run the command again: it looks first, and repeats nothing";
        throw unreachable("FORGE_UNCONFIRMED", message, hint, { details: [error.message, messageOf(reason)] });
      });
      if (found !== undefined) return found;
      if (attempt === MAX_ATTEMPTS) throw error;
    }
  }
}

/** After one of these errors, the forge may or may not have acted on the request. */
function isOutcomeUnknown(error: unknown): error is BatonError {
  return hasCode(error, "FORGE_DOWN", "FORGE_REPLY_LOST", "FORGE_TIMEOUT");
}

function timeLimit(client: ForgeClient): number {
  return Math.min(client.context.settings.remoteTimeout ?? DEFAULT_TIMEOUT, MAX_TIMER);
}

async function requestWithRetries<T>(client: ForgeClient, call: ApiRequest<T>): Promise<ApiResult<T>> {
  for (let attempt = 1; ; attempt++) {
    try {
      return await requestOnce(client, call);
    } catch (error) {
      // A time-out is not retried, since it has already used the whole time limit.
      if (!isOutcomeUnknown(error) || error.code === "FORGE_TIMEOUT" || attempt === MAX_ATTEMPTS) throw error;
      await Bun.sleep(RETRY_DELAY * attempt);
    }
  }
}

async function requestOnce<T>(client: ForgeClient, call: ApiRequest<T>): Promise<ApiResult<T>> {
  const { access } = client;
  const reply = await sendWithinRateLimit(client, call);
  if (reply.status < 200 || reply.status > 299) throw refusalError(access, call.action, reply);
  const parsed = parseJson(reply.text, call.reply);
  if (parsed.problem === undefined) return { value: parsed.value, headers: reply.headers };
  const message = `cannot ${call.action}: the reply is not what the forge's API gives`;
  const hint = `check that ${access.api} is the API's address, and that no proxy or login page answers for it`;
  throw unreachable("FORGE_BAD_REPLY", message, hint, { details: [sanitize(access, parsed.problem)] });
}

async function sendWithinRateLimit(client: ForgeClient, call: ApiRequest<unknown>): Promise<ApiResponse> {
  const { context, access } = client;
  for (let attempt = 1; ; attempt++) {
    const reply = await followRedirects(client, call);
    const pause = retryDelay(reply, context.now());
    if (pause === undefined) return reply;
    if (pause > timeLimit(client) || attempt === MAX_ATTEMPTS) {
      const retryAt = formatTime(new Date(context.now().getTime() + pause));
      const message = `cannot ${call.action}: the token has reached a rate limit`;
      const hint = `run the command again in ${formatSpan(pause)}, after ${retryAt}`;
      throw unreachable("FORGE_RATE_LIMIT", message, hint, { facts: { retryAt } });
    }
    context.progress.say(`Waiting ${formatSpan(pause)} for the rate limit of ${access.base}`);
    await Bun.sleep(Math.max(pause, RETRY_DELAY));
  }
}

/** A renamed repository redirects. `fetch` would turn a redirected POST into a GET, and would leave the host. */
async function followRedirects(client: ForgeClient, call: ApiRequest<unknown>): Promise<ApiResponse> {
  let address = new URL(`${client.access.api}${call.path}`);
  address.search = new URLSearchParams(call.query).toString();
  for (let hops = 0; ; hops++) {
    const reply = await send(client, call, address);
    const location = reply.headers.get("location");
    if (!REDIRECTS.includes(reply.status) || location === null) return reply;
    const next = URL.parse(location, address.href);
    if (next?.origin !== address.origin || hops === MAX_REDIRECTS) {
      const where = hops === MAX_REDIRECTS ? "in a circle" : `to ${sanitize(client.access, next?.origin ?? location)}`;
      const hint = "a token goes only to the host that it was given for: if the forge has moved, use its new address";
      throw unreachable("FORGE_REDIRECT", `cannot ${call.action}: ${address.origin} redirects ${where}`, hint);
    }
    address = next;
  }
}

async function send(client: ForgeClient, call: ApiRequest<unknown>, address: URL): Promise<ApiResponse> {
  requireOnline(client.context, client.access.base);
  const headers = requestHeaders(client.access, call);
  const signal = AbortSignal.timeout(timeLimit(client));
  try {
    const response = await fetch(address, {
      method: call.method,
      headers,
      body: JSON.stringify(call.body),
      redirect: "manual",
      // When a reused connection closes without a reply, the runtime may send the request again by itself.
      keepalive: call.method === undefined,
      signal,
    });
    return { status: response.status, headers: response.headers, text: await readBounded(response, call) };
  } catch (error) {
    if (error instanceof BatonError) throw error;
    const failed = `cannot ${call.action}: ${address.origin}`;
    if (signal.aborted) {
      const hint = "run the command again later, or allow more time with BATON_REMOTE_TIMEOUT";
      throw unreachable("FORGE_TIMEOUT", `${failed} did not answer within ${formatSpan(timeLimit(client))}`, hint);
    }
    const neverSent = /Refused|FailedToOpen|ENOTFOUND|EAI_|UNREACH|CERT|UNABLE_TO/i.test(systemCode(error) ?? "");
    const hint =
      "check the network (a private certificate authority goes in NODE_EXTRA_CA_CERTS), then run the command again";
    const details = [sanitize(client.access, systemCode(error) ?? messageOf(error))];
    if (neverSent) throw unreachable("FORGE_UNREACHABLE", `${failed} cannot be reached`, hint, { details });
    throw unreachable("FORGE_REPLY_LOST", `${failed} broke the connection`, hint, { details });
  }
}

function requestHeaders(access: ForgeAccess, call: ApiRequest<unknown>): Record<string, string> {
  if (!/^[!-~]+$/.test(access.token)) {
    const message = `the token from ${access.source} holds a space or a character that no token has`;
    throw unreachable("FORGE_BAD_TOKEN", message, "copy it again, with nothing around it");
  }
  const common = { "user-agent": "baton", ...(call.body && { "content-type": "application/json" }) };
  if (access.kind === "gitea") return { ...common, accept: "application/json", authorization: `token ${access.token}` };
  const authorization = `Bearer ${access.token}`;
  return { ...common, accept: "application/vnd.github+json", authorization, "x-github-api-version": "2022-11-28" };
}

async function readBounded(response: Response, call: ApiRequest<unknown>): Promise<string> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of response.body ?? []) {
    size += chunk.length;
    if (size > MAX_REPLY_BYTES) {
      const message = `cannot ${call.action}: the reply is larger than ${MAX_REPLY_BYTES / 2 ** 20} MiB`;
      throw unreachable("FORGE_TOO_LARGE", message, "use a new issue or pull request");
    }
    chunks.push(chunk);
  }
  return Buffer.concat(chunks).toString();
}
