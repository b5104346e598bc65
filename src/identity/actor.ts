import { gitSetting, type Repository } from "#git";
import { type Context, usageError } from "#system";
import { EMAIL, expandActor, isActor, isAgent } from "./actor-id.ts";
import { AGENT_VARIABLE } from "./agent-tools.ts";

/** The actor that the caller named, by flag or variable. */
export function givenActor(context: Context): string | undefined {
  const { actorFlag, actorVariables } = context.settings;
  if (actorFlag !== undefined) {
    const actor = expandActor(actorFlag);
    if (actor !== undefined) return actor;
    const hint = "give an agent's name without spaces, an e-mail address, or an id such as actor:agent:laptop";
    throw usageError(`--as ${JSON.stringify(actorFlag)} is not an actor`, hint);
  }
  for (const { name, value } of actorVariables) {
    if (isActor(value)) return expandActor(value);
    context.progress.warn(`${name}=${JSON.stringify(value)} is ignored: it is not an id such as actor:agent:laptop`);
  }
  return undefined;
}

/** Who acts where no actor is given and no claim is held: the agent that runs the command, or else git's user. */
export function defaultActor(repository: Repository): string {
  const { settings } = repository.context;
  if (settings.agent === undefined) return gitActor(repository);
  const actor = expandActor(settings.agent);
  if (actor !== undefined && isAgent(actor)) return actor;
  throw usageError(
    `${AGENT_VARIABLE}=${JSON.stringify(settings.agent)} is not an agent's name`,
    "set it to a name without spaces or @, such as claude, or unset it",
  );
}

/** The actor for git's configured user. */
export function gitActor(repository: Repository): string {
  const { GIT_AUTHOR_EMAIL, EMAIL: fallback } = repository.context.childEnvironment;
  const email = gitSetting(repository, "user.email") ?? (GIT_AUTHOR_EMAIL || fallback);
  const name = gitSetting(repository, "user.name")?.trim().replace(/\s+/g, "-");
  const byEmail = email && expandActor(`${EMAIL}${email.trim()}`);
  return byEmail || (name && expandActor(`actor:git-name:${name}`)) || "actor:local";
}
