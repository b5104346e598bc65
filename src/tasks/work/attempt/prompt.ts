// The agent's prompt. It assumes that the agent remembers nothing, and can use neither git nor Baton.
import { beanAt } from "#beans";
import { code, fenced, joinSections, listItem, quoted, splitSections } from "#markdown";
import { checksOf, type SetupFailure, standardTerms } from "#relay/acts";
import { authoredBody, sectionKind } from "#relay/contract";
import { counted, isPublishedByCommit, lineText, sinceAssignment } from "#relay/rules";
import { handedBean, type SyncedRelay } from "#relay/store";
import { loadBeanRuns, type Run, type RunLog, stepValues } from "#runs";
import { fillTemplate, ignoreOwnError, oneLine, redact, truncate } from "#system";
import promptText from "../../../../templates/work-prompt.md" with { type: "text" };
import { REPORT_FILE } from "./report-file.ts";

const TEMPLATE = { name: "work-prompt.md", text: promptText };

const MAX_EPIC = 4000;
const MAX_TASK_SUMMARY = 1500;

export interface TurnFacts {
  timeLimit: string;
  lastFailure: string | undefined;
}

export function planPrompt({ run, ledger }: RunLog, facts: TurnFacts): string {
  return fillTemplate(
    TEMPLATE,
    { ...stepValues(run), ...facts, ...decisionValues([run]), reportFile: REPORT_FILE },
    ledger.repository.top,
  );
}

/** What the run's page says of the task. It is redacted before it is cut, so that no cut can disguise a secret. */
export async function taskSummary(synced: SyncedRelay): Promise<string | undefined> {
  const sections = splitSections((await handedBean(synced)).document.body);
  const text = joinSections(sections.filter((section) => [undefined, "task"].includes(sectionKind(section))));
  return truncate(oneLine(redact(text.replace(/^#+ .*/gm, "")).text), MAX_TASK_SUMMARY) || undefined;
}

export async function beanPrompt(
  synced: SyncedRelay,
  { run }: RunLog,
  { setup, ...facts }: TurnFacts & { setup: SetupFailure | undefined },
): Promise<string> {
  const { id, relay, history, ledger } = synced;
  const { contract, attempts, assignment } = relay;
  const { document, file } = await handedBean(synced);
  const shown = [undefined, "task", ...(contract.inputs.length > 1 ? ["inputs"] : [])];
  const current = new Set(sinceAssignment(synced));
  // Anyone may be able to comment on a forge, and nobody watches what the agent makes of it.
  const accounts = counted(synced).flatMap((event) =>
    isPublishedByCommit(event) && "account" in event.payload ? `actor:forge:${event.payload.account}` : [],
  );
  const lines = history.filter(({ event, remark }) => {
    const isStop = event.type === "relay.report" && ["blocked", "refused"].includes(event.payload.kind);
    const isTrusted = !remark || (remark.kind === "note" && accounts.includes(event.actor));
    return (
      current.has(event) && isTrusted && (isStop || ["relay.note", "relay.grant", "relay.deny"].includes(event.type))
    );
  });
  // The standing terms are about git and the channel, which are Baton's here.
  const standard = standardTerms(ledger.repository, id);
  const failsIf = contract.fails_if.filter((text) => !standard.fails_if.includes(text));
  const bean = {
    epic: await epicText(synced),
    setupCommand: contract.setup && code(contract.setup),
    hasFailsIf: failsIf.length > 0,
    id,
    path: file.path,
    title: oneLine(assignment.payload.title),
    task: joinSections(splitSections(document.body).filter((section) => shown.includes(sectionKind(section)))).trim(),
    checks: checksOf(contract).map(({ command }) => code(command)),
    items: contract.items.flatMap((item) => ("text" in item ? listItem(item.text) : [])),
    proof: contract.proof && { isRefactor: contract.proof === "refactor" },
    mayChange: contract.may_change?.map(code).join(", "),
    limits: contract.limits.filter((text) => !standard.limits.includes(text)).map(listItem),
    failsIf: failsIf.map(listItem),
    hasNotes: lines.length > 0,
    notes: lines.map((line) => listItem(`${line.role ?? "someone"}: ${lineText(line)}`)),
    returned: attempts.map(({ failing, cause }) => oneLine(`${failing.join(", ")}${cause ? `: ${cause}` : ""}`)),
    setup: setup && { failure: setup.setupFailure, text: fenced(setup.output) },
  };
  const decisions = decisionValues((await loadBeanRuns(ledger, id)).map((log) => log.run));
  return fillTemplate(
    TEMPLATE,
    { ...stepValues(run), ...facts, ...decisions, bean, reportFile: REPORT_FILE },
    ledger.repository.top,
  );
}

/** Every answer that a person has given, also under an earlier claim. */
function decisionValues(runs: readonly Run[]): object {
  const stops = runs.flatMap(({ earlierStops, stop }) => [...earlierStops, ...(stop ? [stop] : [])]);
  const decisions = stops.flatMap(({ question, decision }) => {
    const chosen = decision && question?.options[decision.payload.option - 1];
    const answer = chosen && `It asked "${question?.text}", and the answer was: ${chosen.label}: ${chosen.consequence}`;
    return [answer, decision?.payload.note].filter(Boolean).join(". ") || [];
  });
  return { hasDecisions: decisions.length > 0, decisions: decisions.map(listItem) };
}

async function epicText({ ledger, relay, tip }: SyncedRelay): Promise<string | undefined> {
  const { store, links } = relay.assignment.payload;
  const texts = [];
  for (const id of links?.ancestors.toReversed() ?? []) {
    const parent = tip && (await beanAt(ledger.repository, tip, { id, store }).catch(ignoreOwnError));
    if (parent)
      texts.push(
        quoted(
          truncate(`${parent.document.fields.title}\n\n${authoredBody(parent.document.body).trim()}`.trim(), MAX_EPIC),
        ),
      );
  }
  return texts.join("\n\n") || undefined;
}
