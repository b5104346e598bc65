import type { Repository } from "#git";
import { keepOwnError, plural } from "#system";
import { type SetupAgent, setupFor } from "../setup/agents.ts";
import { isBatonOnPath } from "../setup/install.ts";
import { agentsSetUp, planAddition } from "../setup/plan.ts";
import { type Diagnosis, ok, warning } from "./diagnosis.ts";

/** Whether the agents that are set up here have today's hooks and MCP entry, and can start them. */
export function examineAgents(repository: Repository): Diagnosis[] {
  return agentsSetUp(repository.top).map((agent) => {
    try {
      return examineAgent(repository, agent);
    } catch (error) {
      const { message, hint } = keepOwnError(error);
      return warning(agent, message, hint);
    }
  });
}

function examineAgent({ top, context }: Repository, agent: SetupAgent): Diagnosis {
  if (!isBatonOnPath(context))
    return warning(
      agent,
      "`baton` is not on PATH, so its hooks do nothing",
      `put ${context.settings.executable} there`,
    );
  const { shared, own } = setupFor(agent, top);
  const changes = Object.entries({ ...own, ...shared }).map(([path, edit]) => planAddition(top, path, edit).change);
  const [first, ...more] = changes.filter(({ diff }) => diff.length > 0);
  if (first !== undefined) {
    const others = more.length > 0 ? `, and to ${plural(more.length, "more file")}` : "";
    return warning(agent, `\`setup\` has changes to ${first.path}${others}`, `\`baton setup ${agent}\``);
  }
  const kept = changes.flatMap(({ path, action }) => (action === "keep" ? path : []));
  return ok(
    agent,
    `its hooks, skills and MCP entry are up to date${kept.length > 0 ? `, but for your own ${kept.join(", ")}` : ""}`,
  );
}
