// Reads a contract that is written as front-matter keys. `assign` moves such keys into sections.

import * as v from "valibot";
import { BatonError } from "#system";
import { channelsInValue, distinctChannels } from "./channels.ts";
import { findLabel, setLabelled } from "./labels.ts";
import { readActorCell, readInputItem, readItem } from "./rows.ts";
import { type DoneItem, FRESH, type Input, isCheckName, ROLES, type Terms } from "./terms.ts";

const Text = v.pipe(v.string(), v.trim());
const TextAsList = v.pipe(
  Text,
  v.transform((text) => [text]),
);
const Texts = v.union([TextAsList, v.array(Text)]);
const notList = v.custom<unknown>((value) => !Array.isArray(value));
const Fields = v.pipe(notList, v.record(v.string(), Text));
const TextOrFields = v.union([Text, Fields]);
/** A list of texts and maps, or a single text. */
const Entries = v.union([v.array(TextOrFields), TextAsList]);

const KeysSchema = v.object({
  roles: v.union([v.array(Fields), v.pipe(notList, v.record(v.string(), Texts))], "a map from role to actor"),
  brief: v.string("text"),
  report_to: v.union([Texts, Fields], "`ledger` or a URL, or a map with channel and due"),
  inputs: v.union([Entries, v.record(v.string(), TextOrFields)], "a list of maps with name, source and expected"),
  fails_if: v.union([Texts], "a list of texts"),
  done_when: v.union(
    [Entries, v.record(v.string(), v.union([Entries, Fields]))],
    "a list of texts, or of maps with name and run",
  ),
  evidence: v.union([Texts], "text, or a list of texts"),
});

export const CONTRACT_KEYS = v.keyof(KeysSchema).options;

type ContractKeys = v.InferOutput<typeof KeysSchema>;
type KeyListItem = string | Record<string, string>;

export interface HeaderTerms {
  terms: Terms;
  /** What each role's value says besides the actor, or in place of one. */
  roleWords: Record<string, string>;
  channels: string[];
  brief: string | undefined;
  evidence: string[];
}

export function readKeys(header: Readonly<Record<string, unknown>>): HeaderTerms {
  const given = Object.entries(header).filter(([, value]) => value !== "" && value !== null);
  const result = v.safeParse(v.partial(KeysSchema), Object.fromEntries(given));
  if (!result.success)
    throw invalidKeyError(String(result.issues[0].path?.[0].key), `must be ${result.issues[0].message}`);
  const keys = result.output;
  const { brief, evidence = [] } = keys;
  const found: HeaderTerms = { terms: {}, roleWords: {}, channels: [], brief: brief?.trim(), evidence };
  readRolesKey(found, keys.roles);
  if (keys.report_to) readReportToKey(found, keys.report_to);
  if (keys.done_when) readDoneWhenKey(found.terms, keys.done_when);
  found.terms.inputs = keys.inputs && namedEntries(keys.inputs).map(readInputEntry);
  found.terms.fails_if = keys.fails_if;
  return found;
}

function readRolesKey(found: HeaderTerms, roles: ContractKeys["roles"] = {}): void {
  const pairs = Array.isArray(roles)
    ? roles.flatMap((row) => ("role" in row ? [[row.role, row.who]] : Object.entries(row)))
    : Object.entries(roles).flatMap(([name, values]) => values.map((value) => [name, value]));
  for (const [name = "", who = ""] of pairs) {
    const role = ROLES.find((each) => each === name.toLowerCase());
    if (role === undefined) {
      setTermByName(found.terms, "roles", name, who);
      continue;
    }
    const { actor, words } = readActorCell(who, role);
    found.terms[role] = actor;
    found.roleWords[role] = words;
  }
}

function readReportToKey(found: HeaderTerms, report: ContractKeys["report_to"]): void {
  if (!Array.isArray(report)) {
    for (const [name, value] of Object.entries(report)) setTermByName(found.terms, "report_to", name, value);
  }
  const places = Array.isArray(report) ? report : [found.terms.report_to ?? []].flat();
  found.channels = distinctChannels(places.flatMap(channelsInValue));
  found.terms.report_to = found.channels[0];
}

function readDoneWhenKey(terms: Terms, done: ContractKeys["done_when"]): void {
  const entries: KeyListItem[] = [];
  for (const [name, value] of Array.isArray(done) ? [["items", done] as const] : Object.entries(done)) {
    const label = findLabel("done", name);
    const texts = [value].flat().filter((each) => typeof each === "string");
    if (/^(items|checks?)$/.test(name)) entries.push(...[value].flat());
    else if (label !== undefined && texts.length > 0) setLabelled(terms, label, texts);
    else if (!Array.isArray(value)) entries.push({ name, ...value });
    else if (texts.length === 1 && value.length === 1) entries.push({ [name]: texts.join("") });
    else throw invalidKeyError("done_when", `has "${name}", which is neither a setting nor one command`);
  }
  terms.items = entries.flatMap((entry) => readDoneEntry(terms, entry));
}

function readDoneEntry(terms: Terms, entry: KeyListItem): DoneItem[] {
  if (typeof entry === "string") {
    const [, name = "", command] = /^([^\s=]+)=(\S.*)$/.exec(entry) ?? [];
    if (command !== undefined && isCheckName(name)) return [{ name, command }];
    return [readItem(entry.replace(/^(- )?\[[ x]\] /, ""))];
  }
  if ("name" in entry) {
    const { name = "", ...rest } = entry;
    const [field, ...others] = Object.keys(rest);
    if (others.length === 0 && field !== undefined && /^(run|command|cmd|check)$/.test(field))
      return [{ name, command: rest[field] ?? "" }];
    throw invalidKeyError("done_when", `has the item "${name}", which must have \`name\` and \`run\` and nothing else`);
  }
  return Object.entries(entry).flatMap(([name, value]): DoneItem[] => {
    const label = findLabel("done", name);
    if (label !== undefined) setLabelled(terms, label, [value]);
    else if (name === "text") return [{ text: value }];
    else return [value.includes("`") || !isCheckName(name) ? readItem(`${name}: ${value}`) : { name, command: value }];
    return [];
  });
}

function namedEntries(inputs: ContractKeys["inputs"]): KeyListItem[] {
  if (Array.isArray(inputs)) return inputs;
  return Object.entries(inputs).map(([name, value]) =>
    typeof value === "string" ? { [name]: value } : { name, ...value },
  );
}

function readInputEntry(entry: KeyListItem, index: number): Input {
  if (typeof entry === "string") return readInputItem(entry, index);
  const { name, input, source = "", expected, expect, revision, copy, fresh, ...rest } = entry;
  const others = Object.entries(rest).map(([key, value]) => `${key}: ${value}`);
  const named = name ?? input;
  if (named === undefined && Object.keys(entry).length === 1)
    return readInputItem(Object.entries(entry).flat().join(": "), index);
  const used = /^(true|yes)$/i.test(fresh ?? "") ? FRESH : copy;
  return {
    name: named ?? `input-${index + 1}`,
    source,
    expected: expected ?? expect ?? revision ?? "",
    ...(used && { copy: used }),
    ...(others.length > 0 && { note: others.join("; ") }),
  };
}

function setTermByName(terms: Terms, key: "roles" | "report_to", name: string, value: string): void {
  const label = findLabel(key === "roles" ? "roles" : "report", name);
  if (label === undefined) throw invalidKeyError(key, `has "${name}", which Baton does not know`);
  setLabelled(terms, label, [value]);
}

function invalidKeyError(key: string, problem: string): BatonError {
  return new BatonError("INVALID_CONTRACT", `the front-matter key \`${key}\` ${problem}`, {
    hint: "correct that key in the bean's file, or write it as a section",
  });
}
