import type * as v from "valibot";
import { BatonError, type Context, formatSpan, formatTime, hasCode, messageOf, parseJson, systemCode } from "#system";
import type { ForgeAccess } from "./access.ts";
import { memoryOf } from "./memory.ts";
import { isRateLimited, pollPause, rateLimitPause } from "./rate-limit.ts";
import { type ApiResponse, refusalError, sanitize, unreachable } from "./refusal.ts";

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
  /** Makes the request conditional. */
  etag?: string | undefined;
}

type ApiResult<T> = { value: T; headers: Headers };

/** Characters in a body. Gitea sets no limit; this one keeps a request under the 1 MiB that a proxy commonly allows. */
export const BODY_LIMITS = { github: 65_536, gitea: 262_144 };
const DEFAULT_TIMEOUT = 30_000;
const MAX_TIMER = 2 ** 31 - 1;
/** Gitea gives a whole thread in one reply. */
const MAX_REPLY_BYTES = 64 * 2 ** 20;
const PAGE_SIZES = { github: { key: "per_page", size: 100 }, gitea: { key: "limit", size: 50 } };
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
  const { key, size } = PAGE_SIZES[client.access.kind];
  const items = new Map<number, T>();
  for (let page = 1; page <= MAX_PAGES; page++) {
    const query = { ...call.query, [key]: String(size), page: String(page) };
    const { value, headers } = await requestWithRetries(client, { ...call, query });
    const before = items.size;
    for (const item of value) items.set(item.id, item);
    // A full page keeps its ETag when a next page appears, so its remembered headers cannot rule one out.
    const isFull = value.length >= size && headers.has("etag");
    const more =
      isFull || /rel="?next\b/.test(headers.get("link") ?? "") || Number(headers.get("x-total-count")) > items.size;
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
  const reply = await sendUnlessUnchanged(client, call);
  if (reply.status < 200 || reply.status > 299) throw refusalError(access, call.action, reply);
  const parsed = parseJson(reply.text, call.reply);
  if (parsed.problem === undefined) return { value: parsed.value, headers: reply.headers };
  const message = `cannot ${call.action}: the reply is not what the forge's API gives`;
  const hint = `check that ${access.api} is the API's address, and that no proxy or login page answers for it`;
  throw unreachable("FORGE_BAD_REPLY", message, hint, { details: [sanitize(access, parsed.problem)] });
}

/** A GET that this process has made before is conditional, since GitHub does not charge for a reply of 304. */
async function sendUnlessUnchanged(client: ForgeClient, call: ApiRequest<unknown>): Promise<ApiResponse> {
  if (call.method !== undefined) return sendWithinRateLimit(client, call);
  const { context, access } = client;
  const { replies } = memoryOf(access);
  const { href } = addressOf(access, call);
  const earlier = replies.get(href);
  if (earlier && context.settings.polling && Date.now() < earlier.pollAt) return earlier.reply;
  const answer = await sendWithinRateLimit(client, { ...call, etag: earlier?.reply.headers.get("etag") ?? undefined });
  const reply = earlier && answer.status === 304 ? earlier.reply : answer;
  if (reply.status === 200) {
    const pause = Math.max(pollPause(answer, context.now()), pollPause(reply, context.now()));
    replies.set(href, { reply, pollAt: Date.now() + pause });
  }
  return reply;
}

async function sendWithinRateLimit(client: ForgeClient, call: ApiRequest<unknown>): Promise<ApiResponse> {
  const { context, access } = client;
  const memory = memoryOf(access);
  for (let attempt = 1; ; attempt++) {
    const pause = memory.limitedUntil - Date.now();
    // A command that polls has a deadline of its own and other sources to watch, so it is not put to sleep here.
    const patience = context.settings.polling ? 0 : timeLimit(client);
    if (pause > patience || attempt > MAX_ATTEMPTS) throw rateLimitError(context, call.action, pause);
    if (pause > 0) {
      context.progress.say(`Waiting ${formatSpan(pause)} for the rate limit of ${access.base}`);
      await Bun.sleep(pause);
    }
    const reply = await followRedirects(client, call);
    const isRefused = isRateLimited(reply);
    const next = Math.max(rateLimitPause(reply, context.now()), isRefused ? RETRY_DELAY : 0);
    if (next > 0) memory.limitedUntil = Math.max(memory.limitedUntil, Date.now() + next);
    if (!isRefused) return reply;
  }
}

/** The time is in the message too, because commands that can go on without the forge print only that. */
function rateLimitError(context: Context, action: string, pause: number): BatonError {
  const wholeSeconds = Math.max(Math.ceil(pause / 1000), 0) * 1000;
  const retryAt = formatTime(new Date(context.now().getTime() + wholeSeconds));
  const message = `cannot ${action}: the token has reached a rate limit, which ends at ${retryAt}`;
  const hint = `run the command again in ${formatSpan(wholeSeconds)}, after ${retryAt}`;
  return unreachable("FORGE_RATE_LIMIT", message, hint, { facts: { retryAt } });
}

function addressOf({ api }: ForgeAccess, { path, query }: ApiRequest<unknown>): URL {
  const address = new URL(`${api}${path}`);
  address.search = new URLSearchParams(query).toString();
  return address;
}

/** A renamed repository redirects. `fetch` would turn a redirected POST into a GET, and would leave the host. */
async function followRedirects(client: ForgeClient, call: ApiRequest<unknown>): Promise<ApiResponse> {
  let address = addressOf(client.access, call);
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
  const common = {
    "user-agent": "baton",
    ...(call.body && { "content-type": "application/json" }),
    ...(call.etag && { "if-none-match": call.etag }),
  };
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
