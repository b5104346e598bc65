// The board as one document. All of the repository's text is in one block of JSON, and none of it is ever markup.
import { bundlePage } from "./bundle.ts" with { type: "macro" };
import type { Board } from "./model.ts";

/** `</script` and `<!--` would change where an HTML parser ends the script. In code they occur only in literals, so escaping is safe. */
const SCRIPT = bundlePage("main.tsx").replace(/<(?=\/script|!--)/gi, "\\x3c");
const STYLE = bundlePage("style.css");

export function boardHtml(board: Board): Buffer<ArrayBuffer> {
  const policy = [
    "default-src 'none'",
    `script-src ${cspHash(SCRIPT)}`,
    `style-src ${cspHash(STYLE)}`,
    "img-src data:",
    "base-uri 'none'",
    "form-action 'none'",
    ...(board.server ? ["connect-src 'self'"] : []),
  ];
  const start = `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy.join("; ")}">
<meta http-equiv="X-DNS-Prefetch-Control" content="off">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="referrer" content="no-referrer">
<meta name="generator" content="baton board">
<title>Baton</title>
<link rel="icon" href="data:,">
<style>${STYLE}</style>
<noscript>This page needs JavaScript. In a terminal, <code>baton status</code> shows what waits.</noscript>
<div id="board"></div>
<script id="data" type="application/json">`;
  const end = `</script>\n<script>${SCRIPT}</script>\n</html>\n`;
  return Buffer.concat([start, ...jsonPieces(board), end].map((piece) => Buffer.from(piece)));
}

/** Each bean is a piece of its own. In one string, a single character beyond Latin-1 would double the size of them all. */
function jsonPieces({ beans: { rows, faults }, ...rest }: Board): string[] {
  const json = (value: unknown): string => JSON.stringify(value).replaceAll("<", "\\u003c");
  return [
    `${json(rest).slice(0, -1)},"beans":{"faults":${json(faults)},"rows":[`,
    ...rows.map((row, index) => (index === 0 ? json(row) : `,${json(row)}`)),
    "]}}",
  ];
}

export function isBoardHtml(start: string): boolean {
  return start.includes('<meta name="generator" content="baton board">');
}

function cspHash(source: string): string {
  return `'sha256-${new Bun.CryptoHasher("sha256").update(source).digest("base64")}'`;
}
