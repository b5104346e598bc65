// Markdown as elements. HTML in it is shown as it was typed, an image is not loaded, and only a web address is a link.
import type { MarkdownIt, Token } from "markdown-it";
import { type ComponentChild, h, type JSX } from "preact";
import { useMemo } from "preact/hooks";
import { createParser } from "../../../../markdown/parser.ts";
import type { NoteText } from "../../model.ts";
import { Text } from "./text.tsx";

/** Preact renders by recursion, so deeper markup is left out and only its text is shown. */
const MAX_DEPTH = 100;
/** The page's own headings take the first three levels. */
const TAGS: Readonly<Record<string, string>> = { h1: "h4", h2: "h4", h3: "h5", h4: "h5", h6: "h5", s: "del" };

let parser: MarkdownIt | undefined;

/** The parser is made for the first card that is opened, so that the page does not wait for it. */
function parse(text: string): Token[] {
  if (parser === undefined) {
    parser = createParser().set({ linkify: true }).enable(["table", "strikethrough", "linkify"]).disable("image");
    parser.validateLink = (url) => /^https?:\/\//i.test(url);
  }
  return parser.parse(text, {});
}

export function Markdown({ text }: { text: string }): JSX.Element {
  return <div class="markdown">{useMemo(() => renderTokens(parse(text)), [text])}</div>;
}

export function Prose({ text, isMarkdown }: NoteText): JSX.Element {
  if (isMarkdown) return <Markdown text={text} />;
  return (
    <p class="plain">
      <Text of={text} />
    </p>
  );
}

function renderTokens(tokens: readonly Token[]): ComponentChild[] {
  const root: ComponentChild[] = [];
  const open: ComponentChild[][] = [];
  let isInLink = false;
  for (const [index, token] of tokens.entries()) {
    const siblings = open.at(-1) ?? root;
    if (token.tag === "a") isInLink = token.nesting === 1;
    if (token.nesting === -1) open.pop();
    else if (token.type === "text" && !isInLink) siblings.push(<Text of={token.content} />);
    else if (token.nesting === 0) siblings.push(renderLeaf(token, tokens[index - 2]?.type === "list_item_open"));
    else if (token.hidden || open.length >= MAX_DEPTH) open.push(siblings);
    else {
      const children: ComponentChild[] = [];
      siblings.push(h(TAGS[token.tag] ?? token.tag, attributes(token), children));
      open.push(children);
    }
  }
  return root;
}

function attributes(token: Token): Record<string, unknown> {
  const href = token.attrGet("href");
  if (href === null) return token.tag === "ol" ? { start: token.attrGet("start") ?? 1 } : {};
  return { href, title: href, rel: "noreferrer noopener", target: "_blank" };
}

function renderLeaf({ type, tag, content, children }: Token, opensListItem: boolean): ComponentChild {
  const [first] = children ?? [];
  if (first && opensListItem) first.content = first.content.replace(/^\[ \] /, "☐ ").replace(/^\[x\] /i, "☑ ");
  if (type === "inline") return renderTokens(children ?? []);
  if (type === "code_inline") return <code>{content}</code>;
  if (type === "fence" || type === "code_block" || type === "html_block") return <pre>{content.trimEnd()}</pre>;
  if (type === "hr" || type === "hardbreak") return h(tag, null);
  return type === "softbreak" ? "\n" : content;
}
