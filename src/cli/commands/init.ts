import { basename } from "node:path";
import { AGENTS_FILE, addAgentsLine, agentsLine, hasAgentsLine, idsInStore, initStore } from "#beans";
import { topOrHere } from "#git";
import { command, flag, type Invocation } from "../args/command.ts";

interface AgentsLineOffer {
  line: string;
  state: "added" | "present" | "offered";
}

export default command({
  meta: { description: "Make a bean store here" },
  details: `Writes .beans.yml and makes beans/. A store that exists is used as it is. It also offers a line for ${AGENTS_FILE}, which tells an agent what to run when it is handed a bean.`,
  args: { agents: flag(`Add that line to ${AGENTS_FILE} without asking`) },
  examples: ["baton init", "baton init --agents"],
  async run(args, context) {
    const { store, created, wroteConfig } = initStore(context);
    const message = `${created ? "Made a" : "Using the"} bean store in ${store.displayRoot || "."}`;
    const next = idsInStore(store).size > 0 ? "baton list --ready" : 'baton create "A title" -d "What is to be done"';
    const ids = wroteConfig
      ? `Ids will start with "${store.prefix}", from this folder's name. To change that, edit \`prefix\` in ${basename(store.configPath ?? "")} before you create a bean.`
      : undefined;
    return { message, path: store.root, agents: await offerLine(context, args.agents), next, ids };
  },
  render: ({ message, ids, agents, next }) =>
    [message, ...(ids ? [ids] : []), offerText(agents), "", `Next: ${next}`].join("\n"),
  json: ({ ids: _ids, ...result }) => ({ success: true, ...result }),
});

function offerText({ line, state }: AgentsLineOffer): string {
  if (state === "present") return `${AGENTS_FILE} already tells agents how to claim a bean.`;
  const lead =
    state === "added"
      ? `Added to ${AGENTS_FILE}:`
      : `Agents need this line in ${AGENTS_FILE}, and \`baton init --agents\` adds it:`;
  return `${lead}\n\n${line}`;
}

async function offerLine(context: Invocation, agreed: boolean): Promise<AgentsLineOffer> {
  const top = topOrHere(context.directory);
  const line = agentsLine(top);
  if (hasAgentsLine(top, line)) return { line, state: "present" };
  const question = `Add a line to ${AGENTS_FILE} that tells agents to run \`baton claim\` when handed a bean?`;
  if (!agreed && (context.json || !(await context.confirm(question)))) return { line, state: "offered" };
  addAgentsLine(top, line);
  return { line, state: "added" };
}
