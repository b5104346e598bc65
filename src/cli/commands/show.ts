import { reportedBody } from "../../beans/body.ts";
import { conflictIn } from "../../beans/conflict.ts";
import { etagOf } from "../../beans/etag.ts";
import { idsMeantBy } from "../../beans/name.ts";
import { type Bean, findStore, lookUpBean, openStore } from "../../beans/store.ts";
import type { Context } from "../../system/context.ts";
import { BatonError } from "../../system/error.ts";
import { shellWord } from "../../system/text.ts";
import { beanJson } from "../bean-json.ts";
import { beanPage } from "../bean-text.ts";
import { command, flag, operands } from "../command.ts";
import { atMostOne } from "../exclusive.ts";

const SEPARATOR = "\n---\n\n";

export default command({
  summary: "Show beans",
  args: {
    id: operands("The beans, with or without their prefix", { required: true }),
    raw: flag("Print the file as it is"),
    "body-only": flag("Print only the body"),
    "etag-only": flag("Print only the etag, for `update --if-match`"),
  },
  examples: ["baton show k3x9", "baton show k3x9 --etag-only"],
  async run(args, context) {
    atMostOne({ ...args, json: context.json }, ["json", "raw", "body-only", "etag-only"]);
    const beans = [];
    for (const id of args.id) beans.push(await beanFor(context, id));
    for (const { message, hint } of beans.flatMap((bean) => conflictIn(bean.document) ?? [])) {
      context.progress.warn(`${message}; ${hint}`);
    }
    return { beans };
  },
  render({ beans }, terminal, args) {
    if (args.raw) return Buffer.concat(beans.flatMap(({ bytes }) => [Buffer.from(SEPARATOR), bytes]).slice(1));
    if (args["body-only"]) return Buffer.from(beans.map(({ document }) => reportedBody(document.body)).join(SEPARATOR));
    if (args["etag-only"]) return Buffer.from(beans.map(({ bytes }) => etagOf(bytes)).join("\n"));
    return beans.map((bean) => beanPage(bean, terminal)).join(`\n${SEPARATOR}`);
  },
  json({ beans }) {
    const documents = beans.map((bean) => beanJson(bean));
    return documents.length === 1 ? documents[0] : documents;
  },
});

/** An assigned bean is found whichever branch is checked out. */
async function beanFor(context: Context, input: string): Promise<Bean> {
  const store = findStore(context);
  const here = store && lookUpBean(store, idsMeantBy(input, store.prefix));
  if (here !== undefined) return here;
  const { assignedElsewhere } = await import("../../relay/elsewhere.ts");
  const elsewhere = await assignedElsewhere(context, input);
  if (elsewhere !== undefined) return elsewhere;
  openStore(context);
  throw new BatonError("NOT_FOUND", `there is no bean "${input}"`, {
    hint: `\`baton list\` shows the ids; if it was handed over since your last fetch, \`baton log ${shellWord(input)}\` brings it`,
  });
}
