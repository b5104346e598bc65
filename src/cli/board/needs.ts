// What needs a person, with only the commands that are the viewer's own. Everything here is pure.
import { shortActor } from "#identity";
import { briefId, OUTCOMES } from "#review";
import { batonCommand, renderCommand, renderStep, type StepCommand, sha256 } from "#system";
import type { Need, TaskDetails } from "#tasks";
import type { CommandField, NeedCard, OfferedCommand } from "./model.ts";

export interface BoardViewer {
  /** Undefined where git has no identity. */
  actor: string | undefined;
  /** Whether `--as` named it, so that a command has to name it again. */
  isNamedByFlag: boolean;
}

const SYNC = renderCommand(batonCommand("sync"));

/** A decided run, and work that an executor has to go on with, wait for their agent and for nobody else. */
export function needCards(needs: readonly Need[], viewer: BoardViewer): NeedCard[] {
  return needs
    .filter(({ isExecutorsTurn }) => !isExecutorsTurn)
    .map((need) => {
      const { kind, about, title, reasons, step } = need;
      return {
        key: sha256(JSON.stringify([kind, about, step.commands])).slice(0, 12),
        kind,
        about,
        title,
        lines: reasons,
        next: renderStep(step).text,
        commands: ownCommands(need, viewer),
      };
    });
}

function ownCommands(need: Need, viewer: BoardViewer): OfferedCommand[] {
  const { step, choices = step.commands, askedBy, answeredBy } = need;
  const name = viewer.actor && shortActor(viewer.actor);
  if (answeredBy && !answeredBy.some((actor) => actor === viewer.actor)) return [];
  // An agent may have asked under this person's git identity, and nobody answers their own question.
  const otherName = askedBy !== undefined && askedBy === viewer.actor && `your own name, since ${name} asked`;
  return choices.flatMap(({ label, words }): OfferedCommand | [] => {
    const actsAs = words.includes("--as") ? words[words.indexOf("--as") + 1] : undefined;
    if (actsAs !== undefined && actsAs !== name) return [];
    const { fixed, fields } = splitFields(words);
    if (otherName) fields.unshift({ flag: "--as", label: otherName });
    else if (name && viewer.isNamedByFlag && actsAs === undefined && words[0] === "baton") fixed.push("--as", name);
    if (words[3] === "respond") fields.push({ flag: "--reason", label: "why", isOptional: true });
    if (words[2] === "decide") fields.push({ flag: "--message", label: "a note for the agent", isOptional: true });
    return {
      label,
      command: renderCommand({ words: fixed }),
      ...(fields.length > 0 && { fields }),
    };
  });
}

/** Each placeholder becomes a field, and takes its flag with it. */
function splitFields(words: StepCommand["words"]): { fixed: string[]; fields: CommandField[] } {
  const fixed: string[] = [];
  const fields: CommandField[] = [];
  for (const word of words) {
    if (typeof word === "string") fixed.push(word);
    else {
      const flag = fixed.at(-1)?.startsWith("--") ? fixed.pop() : undefined;
      fields.push({ label: word.placeholder, flag, choices: choicesFor(word.placeholder) });
    }
  }
  return { fixed, fields };
}

function choicesFor(placeholder: string): readonly string[] | undefined {
  if (placeholder === "OUTCOME") return OUTCOMES;
  return /^\S+ or \S+$/.test(placeholder) ? placeholder.split(" or ") : undefined;
}

/** An answer ends its need in this clone, while whoever asked goes on waiting until the answer is sent. */
export function undeliveredNeeds({ reviews, runs, undelivered }: TaskDetails): NeedCard[] {
  function card(about: NeedCard["about"], title: string, lines: string[]): NeedCard | [] {
    if (lines.length === 0) return [];
    const next = "only this clone has it, so send it";
    const commands = [{ command: SYNC }];
    return {
      key: `undelivered ${about.id}`,
      kind: "not delivered",
      about,
      title,
      lines,
      next,
      commands,
    };
  }
  const onReviews = reviews.flatMap(({ revision, feedback, requests }) => {
    const lines = feedback.flatMap(({ id, actor, type, payload }) => {
      if (!undelivered.has(id)) return [];
      if (type === "review.assessment") return `The call of ${shortActor(actor)} is ${payload.call}`;
      if (type !== "review.response") return [];
      const question = requests.find((request) => request.id === payload.request)?.payload.title;
      return `${shortActor(actor)} answered ${payload.outcome}${question ? ` to: ${question}` : ""}`;
    });
    return card({ section: "review", id: briefId("rev", revision.id) }, revision.capture.payload.summary ?? "", lines);
  });
  const onRuns = runs.flatMap(({ run: { id, plan, stop } }) => {
    const decision = stop?.decision;
    if (decision === undefined || !undelivered.has(decision.id)) return [];
    const line = `${shortActor(decision.actor)} chose option ${decision.payload.option}`;
    return card({ section: "run", id }, plan.title, [line]);
  });
  return [...onRuns, ...onReviews];
}
