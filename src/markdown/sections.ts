import { stripControls } from "../system/text.ts";
import { plainText, splitLines, topBlocks } from "./blocks.ts";

/** A second-level heading and what follows it. Joined again, a body's sections give back every byte. */
export interface Section {
  /** The heading's words. Empty for the text above the first heading. */
  title: string;
  /** The heading as written, with its line end. */
  heading: string;
  content: string;
}

/** Checking a bean and then editing it asks about one body several times. */
let last: { body: string; sections: readonly Section[] } | undefined;

/** The first section is always the text above the first heading, even if there is none. */
export function splitSections(body: string): Section[] {
  if (last?.body !== body) last = { body, sections: parseSections(body) };
  return last.sections.map((section) => ({ ...section }));
}

function parseSections(body: string): Section[] {
  const lines = splitLines(body);
  const headings = topBlocks(body).filter((block) => block.type === "heading" && block.level === 2);
  const starts = headings.map((heading) => heading.sourcepos[0][0] - 1);
  return [
    { title: "", heading: "", content: lines.slice(0, starts[0]).join("") },
    ...headings.map((heading, index) => ({
      title: plainText(heading),
      heading: lines.slice(starts[index], heading.sourcepos[1][0]).join(""),
      content: lines.slice(heading.sourcepos[1][0], starts[index + 1]).join(""),
    })),
  ];
}

/** Whatever a section lacks at its end for the next heading to be one is added. */
export function joinSections(sections: readonly Section[]): string {
  const texts = sections.map(({ heading, content }) => heading + content);
  return texts
    .map((text, index) => (index === texts.length - 1 || text.trim() === "" ? text : closeOpenBlock(text)))
    .join("");
}

export function newSection(title: string, text: string): Section {
  return withText({ title, heading: `## ${title}\n`, content: "" }, text);
}

export function withText(section: Section, text: string): Section {
  return { ...section, heading: section.heading.replace(/\n?$/, "\n"), content: text === "" ? "\n" : `\n${text}\n\n` };
}

/** The content without the blank lines around it. */
export function sectionText(section: Section): string {
  return section.content.replace(/^(?:[ \t]*\n)+/, "").trimEnd();
}

/** `text` ending in a line end, with any code fence or comment that it left open closed. */
export function closeOpenBlock(text: string): string {
  const ended = text.endsWith("\n") ? text : `${text}\n`;
  const last = topBlocks(`${ended}## next`).at(-1);
  if (last === undefined || last.type === "heading") return ended;
  const opening = splitLines(ended)[last.sourcepos[0][0] - 1]?.trim() ?? "";
  const element = /^<(script|pre|style|textarea)\b/i.exec(opening)?.[1];
  const closers = ["", /^(`{3,}|~{3,})/.exec(opening)?.[0] ?? "-->", `</${element}>`, "?>", "]]>"];
  const closer = closers.find((each) => topBlocks(`${ended}${each}\n## next`).at(-1)?.type === "heading");
  return closer ? `${ended.trimEnd()}\n${closer}\n\n` : `${ended}\n`;
}

/** Markdown that keeps its lists and code, and can open no section of the document that it is put into. */
export function escapeHeadings(text: string): string {
  const plain = stripControls(text).trim();
  const lines = splitLines(plain);
  for (const { type, sourcepos } of topBlocks(plain)) {
    // The last line of a heading is the one that makes it so, in either of its forms.
    const last = sourcepos[1][0] - 1;
    if (type === "heading") lines[last] = (lines[last] ?? "").replace(/^ */, "\\");
  }
  return closeOpenBlock(lines.join("")).trimEnd();
}
