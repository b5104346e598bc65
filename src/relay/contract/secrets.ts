import { redact, stop, truncate } from "#system";

/** Redacting a contract would change its commands, so one that seems to hold a secret is refused whole. */
export function requireNoSecret(id: string, text: string): void {
  const { text: redacted, kinds } = redact(text);
  if (kinds.length === 0) return;
  const lines = redacted.split("\n").filter((line) => line.includes("[redacted]"));
  const message = `the contract of ${id} seems to hold a secret (${kinds.join(", ")}), and it would be published as it is`;
  throw stop("SECRET", message, {
    details: [...new Set(lines)].slice(0, 5).map((line) => truncate(line.trim(), 160)),
    hint: "take it out, or read it from a variable; if it is no secret, add --allow-secret",
  });
}
