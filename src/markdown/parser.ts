import markdownIt, { type MarkdownIt, type StateBlock, type StateCore, type Token } from "markdown-it";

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
  parser.core.ruler.after("block", "stable_headings", keepHeadingsStable);
  // Links are parsed as written. Code that displays one decides whether it is safe.
  parser.validateLink = () => true;
  parser.normalizeLink = parser.normalizeLinkText = (url) => url;
  return parser;
}

/**
 * A parser that keeps only the opening tokens of top-level blocks and list items, and the unparsed text of top-level
 * paragraphs and headings. All the tokens of a long text take hundreds of times its size. With `onlyTag` in the
 * environment, it keeps only the blocks with that tag.
 */
export function createBlockParser(): MarkdownIt {
  const parser = createParser().disable(["inline", "text_join"]);
  parser.block.State = class extends parser.block.State {
    override push(...args: Parameters<StateBlock["push"]>): Token {
      const token = super.push(...args);
      if (!isWanted(token, this.tokens.at(-2), this.env.onlyTag)) this.tokens.pop();
      return token;
    }
  };
  return parser;
}

function isWanted({ type, tag, level, nesting }: Token, lastKept: Token | undefined, onlyTag: unknown): boolean {
  if (nesting < 0 || level !== (type === "list_item_open" || type === "inline" ? 1 : 0)) return false;
  if (onlyTag === undefined) return true;
  // A heading may begin at the link definitions above it.
  return type === "reference_definition" || (type === "inline" ? lastKept?.tag : tag) === onlyTag;
}

/**
 * Stored events hold section titles and digests, so headings must be read as commonmark.js reads them: no-break spaces
 * are trimmed, and an underlined heading begins at any link definitions directly above it.
 */
function keepHeadingsStable({ tokens }: StateCore): void {
  for (const [index, token] of tokens.entries()) {
    if (token.type === "inline") token.content = token.content.trim();
    const above = tokens[index - 1];
    const definition = above?.type === "reference_definition" ? above.map : null;
    const isUnderlined = token.type === "heading_open" && !token.markup.startsWith("#");
    if (definition && token.map?.[0] === definition[1] && (isUnderlined || token.type === above?.type))
      token.map[0] = definition[0];
  }
}
