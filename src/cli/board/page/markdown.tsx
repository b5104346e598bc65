// Markdown as elements. HTML in it is shown as it was typed, an image is not loaded, and only a web address is a link.
import { Lexer, type MarkedToken, type Token, type Tokens } from "marked";
import type { ComponentChild, JSX } from "preact";
import { useMemo } from "preact/hooks";

/** The lexer's time grows faster than its input. */
const LONGEST = 50_000;

export function Markdown({ text }: { text: string }): JSX.Element {
  const content = useMemo(() => {
    try {
      return text.length > LONGEST ? <pre>{text}</pre> : nodes(Lexer.lex(text));
    } catch {
      // Nesting deep enough to exhaust the stack.
      return <pre>{text}</pre>;
    }
  }, [text]);
  return <div class="markdown">{content}</div>;
}

function nodes(tokens: readonly Token[] = []): ComponentChild[] {
  // Only an extension makes any other kind of token, and there is none.
  return tokens.map((token) => node(token as MarkedToken));
}

function node(token: MarkedToken): ComponentChild {
  switch (token.type) {
    case "heading":
      return token.depth <= 2 ? <h4>{nodes(token.tokens)}</h4> : <h5>{nodes(token.tokens)}</h5>;
    case "paragraph":
      return <p>{nodes(token.tokens)}</p>;
    case "blockquote":
      return <blockquote>{nodes(token.tokens)}</blockquote>;
    case "list":
      return token.ordered ? <ol start={Number(token.start)}>{nodes(token.items)}</ol> : <ul>{nodes(token.items)}</ul>;
    case "list_item":
      return <li>{nodes(token.tokens)}</li>;
    case "checkbox":
      return token.checked ? "☑ " : "☐ ";
    case "code":
      return <pre>{token.text}</pre>;
    case "codespan":
      return <code>{token.text}</code>;
    case "strong":
      return <strong>{nodes(token.tokens)}</strong>;
    case "em":
      return <em>{nodes(token.tokens)}</em>;
    case "del":
      return <del>{nodes(token.tokens)}</del>;
    case "br":
      return <br />;
    case "hr":
      return <hr />;
    case "table":
      return <Table {...token} />;
    case "link":
      return /^https?:\/\//i.test(token.href) ? (
        <a href={token.href} title={token.href} rel="noreferrer noopener" target="_blank">
          {nodes(token.tokens)}
        </a>
      ) : (
        token.raw
      );
    case "text":
      return token.tokens ? nodes(token.tokens) : token.text;
    case "escape":
      return token.text;
    case "html":
      return token.block ? <pre>{token.raw}</pre> : token.raw;
    case "space":
    case "def":
      return null;
    default:
      return token.raw;
  }
}

function Table({ header, rows }: Tokens.Table): JSX.Element {
  return (
    <table>
      <thead>
        <tr>
          {header.map((cell, index) => (
            <th key={index}>{nodes(cell.tokens)}</th>
          ))}
        </tr>
      </thead>
      <tbody>
        {rows.map((row, at) => (
          <tr key={at}>
            {row.map((cell, index) => (
              <td key={index}>{nodes(cell.tokens)}</td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  );
}
