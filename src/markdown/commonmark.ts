// The CommonMark parser, kept from the inputs on which its time grows with the square of their length.
import type { Node } from "commonmark";

declare module "commonmark" {
  interface Parser {
    inlineParser: { parse(block: Node): void };
  }
  interface Node {
    _string_content: string | null;
  }
}

/** Each mark before a line's words opens a list or a quotation, and has the rest of the line searched. */
const LONG_RUN = /^[ \t>*+\-\d.)]{200,}|[ \t]{200,}/gm;
/** With another backtick on its line, a run of them is no fence at any length. */
const NO_FENCE = /(?<!`)`{200,}(?=[^`\r\n]+`)/g;
/** An unclosed link or comment has the rest of its paragraph searched, so a long paragraph is read in pieces. */
const PIECE = /.{1,2000}(?:\n|$)|.{2000}/gs;

/** Every line keeps its number. */
export function parseMarkdown(text: string): Node {
  // Its table of entities takes milliseconds to load, and most commands parse no markdown.
  const { Node, Parser }: typeof import("commonmark") = require("commonmark");
  const parser = new Parser();
  const parseInlines = parser.inlineParser.parse.bind(parser.inlineParser);
  parser.inlineParser.parse = (block) => {
    for (const [index, piece] of (block._string_content?.match(PIECE) ?? []).entries()) {
      if (index > 0) block.appendChild(new Node("softbreak"));
      block._string_content = piece;
      parseInlines(block);
    }
  };
  return parser.parse(text.replace(LONG_RUN, (run) => run.slice(0, 50) + run.slice(-50)).replace(NO_FENCE, "```"));
}
