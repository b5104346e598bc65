// Reads the task, scope, risks and so on from a bean that has no contract, by the headings that people commonly use.
import { readBlocks, sectionText, splitSections, withoutComments } from "#markdown";

export interface Outline {
  /** The text above the first heading, or under Task, Goal or the like. */
  task: string;
  scope: string[];
  acceptance: string[];
  /** The checklist items that are ticked. `open` has the others. */
  done: string[];
  open: string[];
  verify: string;
  constraints: string[];
  outOfScope: string[];
  risks: string[];
  design: string;
}

export function readOutline(body: string): Outline {
  const sections = splitSections(body);
  function text(title: RegExp): string {
    const matching = sections.filter((section) => title.test(section.title));
    return withoutComments(matching.map(sectionText).join("\n\n")).trim();
  }
  const items = (title: RegExp): string[] =>
    readBlocks(text(title)).flatMap((block) =>
      block.kind === "item" || (block.kind === "paragraph" && !block.text.endsWith(":")) ? block.text : [],
    );
  const boxes = (mark: string): string[] =>
    [...body.matchAll(new RegExp(`^[-*+] +\\[${mark}\\] +(.+)`, "gm"))].map(([, item = ""]) => item.trim());
  const acceptance = items(/^(?:acceptance|done when|definition of done|success criteria)/i);
  return {
    task: text(/^(?:task|goal|summary|description|problem)\b/i) || text(/^$/),
    scope: items(/^(?:in )?scope\b/i),
    acceptance: acceptance.length > 0 ? acceptance : boxes(" "),
    done: boxes("[xX]"),
    open: boxes(" "),
    verify: text(/^(?:how to (?:verify|test)|verification|testing|test plan)\b/i),
    constraints: items(/^(?:do not touch|constraints|limits|boundaries)\b/i),
    outOfScope: items(/^(?:out of scope|non-goals)\b/i),
    risks: items(/^(?:risks|assumptions)\b/i),
    design: text(/^(?:proposed )?(?:design|approach)\b/i),
  };
}
