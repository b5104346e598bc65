// Every link within the project leads to a file that exists, and to a heading that it has.
import { expect, test } from "bun:test";
import { existsSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { Lexer, walkTokens } from "marked";
import { PROJECT } from "../kit/sandbox.ts";

const DOCS = [...new Bun.Glob("docs/*.md").scanSync(PROJECT)];
const read = (page) => readFileSync(join(PROJECT, page), "utf8");

function tokensOf(markdown, ...types) {
  const found = [];
  void walkTokens(Lexer.lex(markdown), (token) => {
    if (types.includes(token.type)) found.push(token);
  });
  return found;
}

/** The anchor that GitHub gives a heading. */
function anchorOf({ text }) {
  return text
    .toLowerCase()
    .replace(/[^\w -]/g, "")
    .replaceAll(" ", "-");
}

function linksIn(markdown) {
  return tokensOf(markdown, "link", "image").flatMap(({ href }) => (/^\w+:/.test(href) ? [] : href));
}

function deadLinks(page, markdown = read(page)) {
  return linksIn(markdown).filter((link) => {
    const [file, anchor] = link.split("#");
    const target = file === "" ? page : join(dirname(page), file);
    if (!existsSync(join(PROJECT, target))) return true;
    return anchor !== undefined && !tokensOf(read(target), "heading").map(anchorOf).includes(anchor);
  });
}

test("no page has a dead link", () => {
  const pages = ["README.md", "CONTRIBUTING.md", ...DOCS];
  expect(pages.flatMap((page) => deadLinks(page).map((link) => `${page}: ${link}`))).toEqual([]);
});

test("that check finds a missing file and a missing heading", () => {
  const markdown = "[a](docs/none.md), [b](docs/proof.md#none), [c](#none) and [d](docs/proof.md#proof)";
  expect(deadLinks("README.md", markdown)).toEqual(["docs/none.md", "docs/proof.md#none", "#none"]);
});

test("the README links to every page of the manual", () => {
  expect(linksIn(read("README.md"))).toEqual(expect.arrayContaining(DOCS));
});
