// Reading from a reply how long a forge wants to be left alone. Every result is in milliseconds.

import type { ApiResponse } from "./refusal.ts";

/** How long GitHub says to wait when a secondary rate limit gives no time. */
const DEFAULT_PAUSE = 60_000;
const MAX_PAUSE = 7 * 86_400_000;

/** Whether the forge refused the request because of a rate limit, and so did not act on it. */
export function isRateLimited({ status, headers, text }: ApiResponse): boolean {
  if (status !== 403) return status === 429;
  return headers.has("retry-after") || isExhausted(headers) || /rate limit|abuse detection/i.test(text);
}

/** The time until the token may make any request again. A reply that succeeds may have used up the last one. */
export function rateLimitPause(reply: ApiResponse, now: Date): number {
  const { status, headers } = reply;
  const told = (status >= 400 ? retryAfter(headers, now) : undefined) ?? untilReset(headers, now);
  return bounded(told ?? (isRateLimited(reply) ? DEFAULT_PAUSE : 0));
}

/** The time until a request that succeeded may be repeated by a command that polls. */
export function pollPause({ headers }: ApiResponse, now: Date): number {
  return bounded(Math.max(seconds(headers.get("x-poll-interval")) ?? 0, retryAfter(headers, now) ?? 0));
}

function isExhausted(headers: Headers): boolean {
  return headers.get("x-ratelimit-remaining") === "0";
}

function retryAfter(headers: Headers, now: Date): number | undefined {
  const value = headers.get("retry-after");
  const date = Date.parse(value ?? "");
  return seconds(value) ?? (Number.isNaN(date) ? undefined : date - forgeTime(headers, now));
}

function untilReset(headers: Headers, now: Date): number | undefined {
  const reset = isExhausted(headers) ? seconds(headers.get("x-ratelimit-reset")) : undefined;
  return reset === undefined ? undefined : reset - forgeTime(headers, now);
}

/** The times in the headers are on the forge's clock, and this machine's may be days off. */
function forgeTime(headers: Headers, now: Date): number {
  return Date.parse(headers.get("date") ?? "") || now.getTime();
}

function seconds(value: string | null): number | undefined {
  return /^\d+$/.test(value ?? "") ? Number(value) * 1000 : undefined;
}

function bounded(pause: number): number {
  return Math.min(Math.max(pause, 0), MAX_PAUSE);
}
