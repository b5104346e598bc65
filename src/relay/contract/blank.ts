import { closeOpenBlock } from "#markdown";
import { fillTemplate } from "#system";
import blankText from "../../../templates/handoff-bean.md" with { type: "text" };

/** The body of a bean whose contract is to be written by hand. */
export function blankContract(task: string | undefined, top: string): string {
  const values = { task: task?.trim() && closeOpenBlock(task).trim() };
  return fillTemplate({ name: "handoff-bean.md", text: blankText }, values, top);
}
