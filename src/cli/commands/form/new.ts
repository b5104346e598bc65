import type { Values } from "../../../forms/types.ts";
import { formMarkdown } from "../../../forms/write.ts";
import { topOrHere } from "../../../git/locate.ts";
import type { Context } from "../../../system/context.ts";
import { usageError } from "../../../system/error.ts";
import { withoutSecrets } from "../../../system/redact.ts";
import { command, option } from "../../command.ts";
import { TYPE } from "../../form/args.ts";
import { briefFrom, checkpointFrom, testVerdictFrom } from "../../form/from-bean.ts";
import { filled } from "../../values.ts";

const FILLERS: Partial<Record<string, (input: string, context: Context) => Promise<Values>>> = {
  "task-brief": briefFrom,
  checkpoint: checkpointFrom,
  "test-verdict": testVerdictFrom,
};

export default command({
  summary: "Print an empty form, or one filled from the record",
  args: { type: TYPE, from: option("The bean to fill it from", { value: "ID", read: filled }) },
  examples: ["baton form new checkpoint", "baton form new task-brief --from k3x9"],
  async run({ type, from }, context) {
    const fill = FILLERS[type];
    if (from !== undefined && fill === undefined)
      throw usageError(`a ${type} is not filled from a bean`, "leave out --from");
    const values = from === undefined || fill === undefined ? {} : await fill(from, context);
    const text = formMarkdown(type, values, { top: topOrHere(context.directory), blanks: from === undefined });
    return { type, text: withoutSecrets(text, context.progress) };
  },
  render: ({ text }) => text,
});
