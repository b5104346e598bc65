import { reportedBody } from "../../beans/file/body.ts";
import { conflictError } from "../../beans/file/conflict.ts";
import { computeEtag } from "../../beans/file/etag.ts";
import { hasAnySubject } from "../../ledger/peek.ts";
import { findBeanAnywhere } from "../../tasks/find-bean.ts";
import { command, flag, operands } from "../args/command.ts";
import { atMostOne } from "../args/exclusive.ts";
import { uncheckedBeanId } from "../args/values.ts";
import type { BeanRecords } from "../bean-records.ts";
import { beanPage } from "../text/bean.ts";
import { beanJson } from "../text/bean-json.ts";

/** The kinds of subject that are named after a bean, and shown under it. */
const ATTACHED_KINDS = ["handoff", "reviewed", "ran"];
const SEPARATOR = "\n---\n\n";

export default command({
  meta: { description: "Show beans, with their handoffs, revisions and runs under them" },
  args: {
    id: operands("The beans, with or without their prefix", { required: true, read: uncheckedBeanId }),
    raw: flag("Print the file as it is"),
    "body-only": flag("Print only the body"),
    "etag-only": flag("Print only the etag, for `update --if-match`"),
  },
  tool: { readOnly: true, without: ["raw", "body-only", "etag-only"] },
  examples: ["baton show k3x9", "baton show k3x9 --etag-only"],
  async run(args, context) {
    atMostOne({ ...args, json: context.json }, ["json", "raw", "body-only", "etag-only"]);
    const beans = [];
    for (const id of args.id) beans.push(await findBeanAnywhere(context, id));
    for (const { message, hint } of beans.flatMap((bean) => conflictError(bean.document) ?? [])) {
      context.progress.warn(`${message}; ${hint}`);
    }
    const subjects =
      args.raw || args["body-only"] || args["etag-only"]
        ? []
        : beans.flatMap(({ id }) => ATTACHED_KINDS.map((kind) => `${kind}:${id}`));
    const hasRecords = subjects.length > 0 && (await hasAnySubject(context, subjects));
    const attached: BeanRecords[] = hasRecords
      ? await (await import("../bean-records.ts")).attachedTo(context, beans)
      : [];
    return { beans, attached };
  },
  render({ beans, attached }, terminal, args) {
    if (args.raw) return Buffer.concat(beans.flatMap(({ bytes }) => [Buffer.from(SEPARATOR), bytes]).slice(1));
    if (args["body-only"]) return Buffer.from(beans.map(({ document }) => reportedBody(document.body)).join(SEPARATOR));
    if (args["etag-only"]) return Buffer.from(beans.map(({ bytes }) => computeEtag(bytes)).join("\n"));
    return beans
      .map((bean, index) =>
        [beanPage(bean, terminal), ...(attached[index]?.texts ?? []).map(terminal.markdown)].join("\n\n"),
      )
      .join(`\n${SEPARATOR}`);
  },
  json({ beans, attached }) {
    const documents = beans.map((bean, index) => ({ ...beanJson(bean), ...attached[index]?.json }));
    return documents.length === 1 ? documents[0] : documents;
  },
});
