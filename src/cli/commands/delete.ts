import { deleteBeans, openStore, planDeletion, type Store } from "#beans";
import { oneLine, plural, shellWord, usageError } from "#system";
import { relayGuard, withFilesHere } from "#tasks";
import { command, flag, type Invocation, operands } from "../args/command.ts";
import { uncheckedBeanId } from "../args/values.ts";
import { beanJson } from "../text/bean-json.ts";

export default command({
  meta: { description: "Delete beans, and the links that lead to them" },
  details: "It asks first, unless --force or --json is given. One unknown id deletes nothing.",
  args: {
    id: operands("The beans, with or without their prefix", { required: true, read: uncheckedBeanId }),
    force: flag("Do not ask", "f"),
  },
  examples: ["baton delete k3x9", "baton delete k3x9 m2p7 --force"],
  async run(args, context) {
    const store = openStore(context);
    return withFilesHere(store, args.id, async () => {
      if (!args.force && !context.json && !(await confirmDeletion(store, args.id, context))) return { beans: [] };
      const { beans, linking } = await deleteBeans(store, args.id, relayGuard(context));
      if (linking.length > 0) context.progress.say(`Removed the links from ${linking.map(({ id }) => id).join(", ")}.`);
      return { beans };
    });
  },
  render: ({ beans }) => beans.map(({ path }) => `Deleted ${path}`).join("\n") || "Nothing was deleted.",
  json({ beans }) {
    const documents = beans.map((bean) => beanJson(bean));
    return documents.length === 1
      ? { success: true, bean: documents[0], message: "Bean deleted" }
      : { success: true, beans: documents, count: beans.length, message: `${beans.length} beans deleted` };
  },
});

async function confirmDeletion(store: Store, inputs: readonly string[], context: Invocation): Promise<boolean> {
  const { beans, linking } = planDeletion(store, inputs);
  const names = beans.map(({ id, document }) => oneLine(`${id} (${document.fields.title})`)).join(", ");
  const links = linking.length > 0 ? `, and the links from ${plural(linking.length, "other bean")}` : "";
  const answer = await context.confirm(`Delete ${names}${links}?`);
  if (answer !== undefined) return answer;
  throw usageError(
    "deleting needs a confirmation, and there is no terminal to ask at",
    `\`baton delete --force ${inputs.map(shellWord).join(" ")}\` gives it`,
  );
}
