const AGENT = "actor:agent:";
export const EMAIL = "actor:git-email:";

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
  // E-mail addresses are lower-cased, because git keeps the case that was typed and one person may vary it.
  return isActor(full) ? full.replace(/^actor:git-email:.*/, (id) => id.toLowerCase()) : undefined;
}

/** The shortest form that `expandActor` turns back into `actor`. */
export function shortActor(actor: string): string {
  const short = actor.replace(/^actor:(agent|git-email):/, "");
  return expandActor(short) === actor ? short : actor;
}
