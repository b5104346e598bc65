// What someone should do next, as data. Text, JSON, `prime` and the board all draw it with `renderStep`.
import { shellWord } from "./text.ts";

/** A placeholder stands for something that the person must fill in before running the command. */
export type CommandWord = string | { placeholder: string };

export interface StepCommand {
  /** Unquoted, beginning with the program's name. */
  words: CommandWord[];
  /** What running it means, where the commands are choices. */
  label?: string;
}

export interface NextStep {
  /** The id of the actor who must act, unless anybody may. */
  actor?: string;
  /** That actor as shown before `why`: "the verifier, cloud". */
  who?: string;
  /** What the commands are for: "run the checks". */
  why: string;
  commands: StepCommand[];
}

export function renderStep({ who, why, commands }: NextStep): { text: string; commands: string[] } {
  return { text: who ? `${who}: ${why}` : why, commands: commands.map(renderCommand) };
}

export function renderCommand({ words }: StepCommand): string {
  return words.map((word) => shellWord(typeof word === "string" ? word : word.placeholder)).join(" ");
}

export function batonCommand(...words: CommandWord[]): StepCommand {
  return { words: ["baton", ...words] };
}
