import { gitSetting, type Repository } from "../git/repository.ts";
import type { Context } from "../system/context.ts";
import { usageError } from "../system/error.ts";

const AGENT = "actor:agent:";
const EMAIL = "actor:git-email:";

export function isActor(text: string): boolean {
  return (
    /^(?:actor:[^\s\p{C}]+|did:key:z6Mk[1-9A-HJ-NP-Za-km-z]{44})$/u.test(text) &&
    !text.endsWith(":") &&
    Buffer.byteLength(text) <= 256
  );
}

export function isAgent(actor: string): boolean {
  return actor.startsWith(AGENT);
}

/** The full id for an id or its short form: `laptop` is an agent, and `dana@example.com` a person. */
export function expandActor(text: string): string | undefined {
  const full = /^(actor|did):/.test(text) ? text : `${text.includes("@") ? EMAIL : AGENT}${text}`;
  // Git keeps an address as it was typed, and one person types it in more than one way.
  return isActor(full) ? full.replace(/^actor:git-email:.*/, (id) => id.toLowerCase()) : undefined;
}

/** The shortest form that `expandActor` turns back into `actor`. */
export function shortActor(actor: string): string {
  const short = actor.replace(/^actor:(agent|git-email):/, "");
  return expandActor(short) === actor ? short : actor;
}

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

/** The person whom git takes the user for. */
export function gitActor(repository: Repository): string {
  const { GIT_AUTHOR_EMAIL, EMAIL: fallback } = repository.context.childEnvironment;
  const email = gitSetting(repository, "user.email") ?? (GIT_AUTHOR_EMAIL || fallback);
  const name = gitSetting(repository, "user.name")?.trim().replace(/\s+/g, "-");
  return (
    (email && expandActor(`${EMAIL}${email.trim()}`)) ||
    (name && expandActor(`actor:git-name:${name}`)) ||
    "actor:local"
  );
}
