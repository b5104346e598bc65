import { reportedBody } from "../../beans/body.ts";
import { conflictIn } from "../../beans/conflict.ts";
import { etagOf } from "../../beans/etag.ts";
import { findBean, openStore } from "../../beans/store.ts";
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
  run(args, context) {
    atMostOne({ ...args, json: context.json }, ["json", "raw", "body-only", "etag-only"]);
    const store = openStore(context);
    const beans = args.id.map((id) => findBean(store, id));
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
