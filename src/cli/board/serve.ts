// The board on loopback. It answers four paths, and changes nothing.
import { BatonError, type Context, formatTime, messageOf, systemCode } from "#system";
import { boardHtml } from "./html.ts";
import { type BoardPart, watchBeans, watchLoops, watchRecords } from "./watch.ts";

const DEFAULT_PORT = 7420;

/** Other host names are refused, since a foreign site could point its own at 127.0.0.1 to read the board (DNS rebinding). */
const OWN_HOST = /^(?:127\.0\.0\.1|localhost|\[::1\])(?::\d+)?$/i;

const HEADERS = {
  "cache-control": "no-store",
  "content-security-policy": "frame-ancestors 'none'",
  "cross-origin-resource-policy": "same-origin",
  "x-content-type-options": "nosniff",
};

/** Returns the page's address. With no `port`, it uses the default one, or any free one if that is taken. */
export function serveBoard(context: Context, { port, every }: { port: number | undefined; every: number }): string {
  const beans = watchBeans(context);
  const records = watchRecords(context, every);
  const loops = watchLoops(context);
  async function answer(request: Request): Promise<Response> {
    if (!OWN_HOST.test(request.headers.get("host") ?? ""))
      return textResponse(403, "The board answers only as 127.0.0.1 or localhost.");
    if (request.method !== "GET" && request.method !== "HEAD")
      return textResponse(405, "The board is read-only.", { allow: "GET, HEAD" });
    const { pathname } = new URL(request.url);
    if (pathname === "/beans.json") return partResponse(request, beans);
    if (pathname === "/records.json") return partResponse(request, records);
    if (pathname === "/loops.json") return partResponse(request, loops);
    if (pathname !== "/") return textResponse(404, "There is no such page.");
    const [beanPart, recordPart, loopPart] = await Promise.all([beans(), records(), loops()]);
    const html = boardHtml({
      at: formatTime(context.now()),
      beans: beanPart.value,
      records: recordPart.value,
      loops: loopPart.value,
      server: { tags: { beans: beanPart.tag, records: recordPart.tag, loops: loopPart.tag }, every },
    });
    return new Response(html, { headers: { ...HEADERS, "content-type": "text/html; charset=utf-8" } });
  }
  function listen(at: number): string {
    const options = { hostname: "127.0.0.1", port: at, development: false, reusePort: false, idleTimeout: 0 };
    return Bun.serve({
      ...options,
      fetch: (request) => answer(request).catch((error: unknown) => textResponse(500, messageOf(error))),
    }).url.href;
  }
  try {
    return listen(port ?? DEFAULT_PORT);
  } catch (error) {
    if (!["EADDRINUSE", "EACCES"].includes(systemCode(error) ?? "")) throw error;
    if (port === undefined) return listen(0);
    throw new BatonError("PORT_TAKEN", `port ${port} is taken, or not allowed`, {
      hint: "leave out --port, and a free one is found",
    });
  }
}

async function partResponse(request: Request, part: BoardPart<unknown>): Promise<Response> {
  const { tag, value } = await part();
  const headers = { ...HEADERS, etag: tag };
  if (request.headers.get("if-none-match") === tag) return new Response(null, { status: 304, headers });
  return Response.json(value ?? null, { headers });
}

function textResponse(status: number, text: string, more: Record<string, string> = {}): Response {
  return new Response(`${text}\n`, {
    status,
    headers: { ...HEADERS, ...more, "content-type": "text/plain; charset=utf-8" },
  });
}
