// The assigned bean's text, and the contract that this text states.
import { type BeanDocument, editDocument, readDocument } from "#beans";
import type { Repository } from "#git";
import { splitSections } from "#markdown";
import {
  type BeanTerms,
  CONTRACT_KEYS,
  contractError,
  findChannels,
  findShortThreads,
  HANDOFF_TAG,
  hasGeneratedMark,
  isLogSection,
  lintContract,
  READY_TAG,
  requireNoSecret,
  writeBody,
} from "#relay/contract";
import { withoutHolderNote } from "#relay/store";
import { type BriefOptions, keepBrief, standardTerms, writeBrief } from "./brief.ts";

export interface ComposeOptions extends BriefOptions {
  source: BeanDocument;
  beanTerms: BeanTerms;
  base: string;
  allowSecret: boolean;
}

export function composeBean(repository: Repository, options: ComposeOptions): BeanDocument {
  const { id, source, beanTerms, contract, branch, base } = options;
  const { context } = repository;
  if (beanTerms.brief !== undefined && hasGeneratedMark(beanTerms.brief)) {
    context.progress.warn(
      "the Brief was edited by hand, so it is kept as it is; empty that section to have it written anew",
    );
  }
  const brief =
    beanTerms.brief === undefined ? writeBrief(repository, options) : keepBrief(repository, id, beanTerms.brief);
  const wording = { ...standardTerms(repository, id), brief };
  const body = withoutHolderNote(
    writeBody(withChannelReplaced(beanTerms, contract.report_to), { contract, branch, base, wording }),
  );
  const tags = [...new Set([...source.fields.tags.filter((tag) => tag !== READY_TAG), HANDOFF_TAG])];
  const edit = { fields: { status: "todo", tags }, removeKeys: CONTRACT_KEYS, body: `${body}\n` };
  const document = readDocument(editDocument(source, edit, context.now()), source.name);
  const findings = lintContract(document);
  if (findings.length > 0) throw contractError(id, findings);
  const fixed = splitSections(document.body).flatMap((section) => (isLogSection(section) ? [] : section.content));
  if (!options.allowSecret) requireNoSecret(id, [document.fields.title, ...fixed].join("\n"));
  return document;
}

/** Where the file's channel was replaced by a flag or expanded, its own sentences about it name the new one. */
function withChannelReplaced(beanTerms: BeanTerms, channel: string): BeanTerms {
  const report = beanTerms.remarks.report.map((remark) => {
    const short = findShortThreads(remark).filter((each) => beanTerms.channels.includes(each));
    return [...findChannels(remark), ...short].reduce((text, named) => {
      // `#1` must not match the start of `#12`.
      const pattern = new RegExp(`${RegExp.escape(named)}(?!\\d)`, "gi");
      return named === channel ? text : text.replace(pattern, () => channel);
    }, remark);
  });
  return { ...beanTerms, remarks: { ...beanTerms.remarks, report } };
}
