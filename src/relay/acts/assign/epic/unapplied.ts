// `assign --each` leaves an assigned bean as it is, so it has to say which of its flags that bean did not get.
import type { Contract, Terms } from "#relay/contract";
import type { Relay } from "#relay/rules";
import { batonCommand, plural, renderCommand } from "#system";

/** The terms whose flag has another name. */
const FLAGS: Partial<Record<keyof Terms, string>> = {
  items: "--check",
  inputs: "--pin",
  limits: "--limit",
  test_files: "--tests",
  proof: "the kind of proof",
};

const AMENDABLE: readonly (keyof Terms)[] = ["setup", "items", "may_change"];

/** `relays` are the open ones that were assigned before this command. */
export function unappliedWarning(epic: string, flags: Terms, relays: readonly Relay[]): string | undefined {
  const given = Object.keys(flags) as (keyof Terms)[];
  const terms = given.filter((term) => relays.some(({ contract }) => lacks(contract, flags, term)));
  if (terms.length === 0) return undefined;
  const beans = relays.filter(({ contract }) => terms.some((term) => lacks(contract, flags, term)));
  const names = (list: readonly (keyof Terms)[]): string =>
    list.map((term) => FLAGS[term] ?? `--${term.replaceAll("_", "-")}`).join(", ");
  const amendment = terms.flatMap((term) => noteFlags(flags, term));
  const command = renderCommand(batonCommand("note", epic, { placeholder: "what has changed" }, ...amendment));
  const others = terms.filter((term) => !AMENDABLE.includes(term));
  return [
    `not applied to ${plural(beans.length, "bean")} assigned before: ${names(terms)}`,
    amendment.length > 0 && `\`${command}\` amends every open bean`,
    others.length > 0 &&
      `to change ${names(others)}, assign each again before it is claimed, as with \`baton assign ${beans[0]?.id}\` and those flags`,
  ]
    .filter(Boolean)
    .join("; ");
}

function lacks(contract: Contract, flags: Terms, term: keyof Terms): boolean {
  if (term === "inputs")
    return (flags.inputs ?? []).some((input) => {
      const stated = Object.fromEntries(Object.entries(input).filter(([, value]) => value));
      return !contract.inputs.some((each) => Bun.deepMatch(stated, each));
    });
  const [wanted, had] = [flags[term], contract[term]];
  if (Array.isArray(wanted)) return wanted.some((item) => ![had].flat().some((each) => Bun.deepEquals(each, item)));
  return wanted !== undefined && wanted !== (had ?? (term === "proof" ? "none" : ""));
}

function noteFlags({ setup = "", items = [], may_change = [] }: Terms, term: keyof Terms): string[] {
  if (term === "setup") return ["--setup", setup];
  if (term === "items")
    return items.flatMap((item) => ("name" in item ? ["--check", `${item.name}=${item.command}`] : []));
  return term === "may_change" ? may_change.flatMap((glob) => ["--may-change", glob]) : [];
}
