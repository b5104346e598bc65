// Follows a page of the manual as its reader would: each `sh` block is typed, and the `text` block right after it is
// what the reader must then see.
import { expect } from "bun:test";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { Lexer } from "marked";
import { PROJECT } from "../kit/sandbox.ts";

/** One line, or a line with its here-document. */
const COMMAND = /^.*<<'(\w+)'\n[\s\S]*?\n\1$|^.+$/gm;
/** The pages' ways of saying that the reader has changed some files by now. */
const AFTER_WORK = /# after (doing|writing)/;
const SHOWN_RUN = "r-4471ab";
const SHOWN_COMMIT = "629e99f";

function blocksOf(markdown) {
  const tokens = Lexer.lex(markdown).filter(({ type }) => type !== "space");
  return tokens.flatMap(({ lang, text }, index) => {
    const next = tokens[index + 1];
    return lang === "sh" ? { commands: text.match(COMMAND), shown: next?.lang === "text" ? next.text : "" } : [];
  });
}

/** The first shown line that `output` lacks. Whole lines must match, in order; `…` stands for any text. */
export function missingLine(shown, output) {
  const printed = output.split("\n");
  let from = 0;
  return shown.split("\n").find((line) => {
    if (line === "") return false;
    const parts = line.split("…").map((part) => part.split(SHOWN_COMMIT).map(RegExp.escape).join("[0-9a-f]{7}"));
    const pattern = new RegExp(`^${parts.join(".*")}$`);
    const found = printed.findIndex((each, index) => index >= from && pattern.test(each));
    from = found + 1;
    return found === -1;
  });
}

/**
 * `creates` has the page's ids for the beans that it creates, in order, and `names` the real values of its other
 * examples. `work` is the script that does the task.
 */
export function guide(page, { creates = [], names = {}, work = ":" } = {}) {
  const left = blocksOf(readFileSync(join(PROJECT, page), "utf8"));
  const real = (text) => Object.entries(names).reduce((sofar, [shown, value]) => sofar.replaceAll(shown, value), text);

  async function type(place, command, exit) {
    if (AFTER_WORK.test(command)) await place.sh(work);
    const { code, stdout, stderr } = await place.run(["sh", "-ec", `exec 3>&2 2>&1\n${real(command)}\npwd >&3`]);
    expect(code, `${page}: ${command}\n${stdout}`).toBe(exit);
    const [created, run] = [/^Created demo-(\w+)/m.exec(stdout), /\br-[0-9a-f]{6}\b/.exec(stdout)];
    if (created) names[creates.shift()] = created[1];
    if (run) names[SHOWN_RUN] = run[0];
    return { place: place.at(stderr.trim()), output: stdout };
  }

  return {
    left,
    real,
    /** Types the next block, whose last command must exit with `exit`. Gives the place where it ended. */
    async next(start, exit = 0) {
      const { commands, shown } = left.shift();
      let [place, output] = [start, ""];
      for (const [index, command] of commands.entries()) {
        const typed = await type(place, command, index === commands.length - 1 ? exit : 0);
        [place, output] = [typed.place, output + typed.output];
      }
      expect(missingLine(real(shown), output), `${page} shows a line that is not in:\n${output}`).toBeUndefined();
      return place;
    },
  };
}
