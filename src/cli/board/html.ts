// The board as one document. All of the repository's text is in one block of JSON, and none of it is ever markup.
import { bundlePage } from "./bundle.ts" with { type: "macro" };
import type { Board } from "./model.ts";

/** `</script` and `<!--` would change where an HTML parser ends the script. In code they occur only in literals, so escaping is safe. */
const SCRIPT = bundlePage("main.tsx").replace(/<(?=\/script|!--)/gi, "\\x3c");
const STYLE = bundlePage("style.css");

export function boardHtml(board: Board): string {
  const policy = [
    "default-src 'none'",
    `script-src ${cspHash(SCRIPT)}`,
    `style-src ${cspHash(STYLE)}`,
    "img-src data:",
    "base-uri 'none'",
    "form-action 'none'",
    ...(board.server ? ["connect-src 'self'"] : []),
  ];
  return `<!doctype html>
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
<script id="data" type="application/json">${JSON.stringify(board).replaceAll("<", "\\u003c")}</script>
<script>${SCRIPT}</script>
</html>
`;
}

export function isBoardHtml(start: string): boolean {
  return start.includes('<meta name="generator" content="baton board">');
}

function cspHash(source: string): string {
  return `'sha256-${new Bun.CryptoHasher("sha256").update(source).digest("base64")}'`;
}
