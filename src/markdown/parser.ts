import markdownIt, { type MarkdownIt } from "markdown-it";

/** Each quotation is one level, and each list two. */
const MAX_DEPTH = 100;

/** A CommonMark parser that gives each block's lines, and stays fast on hostile text. */
export function createParser(): MarkdownIt {
  const parser = markdownIt("commonmark", { maxNesting: MAX_DEPTH + 2 });
  // At its own limit markdown-it drops the rest of the document, so text that deep is read as a paragraph first.
  const paragraph = parser.block.ruler.getRules("").at(-1);
  parser.block.ruler.before(
    "code",
    "too_deep",
    (state, ...rest) => state.level >= MAX_DEPTH && paragraph?.(state, ...rest) === true,
  );
  // The section titles in stored events have no-break spaces trimmed too, which markdown-it would keep.
  parser.core.ruler.before("inline", "trim", ({ tokens }) => {
    for (const token of tokens) if (token.type === "inline") token.content = token.content.trim();
  });
  // Links are parsed as written. Code that displays one decides whether it is safe.
  parser.validateLink = () => true;
  parser.normalizeLink = parser.normalizeLinkText = (url) => url;
  return parser;
}
