// The flags that set a contract's terms. The config's `assign` block gives defaults under the same names.

import * as v from "valibot";
import { DEFAULT_CHECK_TIMEOUT } from "#checks";
import { expandActor } from "#identity";
import { ANY, FRESH, type Input, parseSource, ROLES, splitPair, type Terms } from "#relay/contract";
import { BatonError, CONFIG_PATH, type Config, keepOwnError, oneLine, usageError } from "#system";
import { type ArgumentValues, flag, option, options, type RawValues } from "./command.ts";
import { readValues } from "./parser/parse.ts";
import { closestName } from "./parser/suggest.ts";
import { actor, due, duration, filePath, nonBlank, oneOf, pair, text, textWhere } from "./values.ts";

const executor = v.pipe(
  text,
  v.transform((value) => (value === ANY ? ANY : expandActor(value))),
  v.string("is not `any`, an agent's name, an e-mail address or an actor id"),
);
const pin = v.pipe(
  textWhere(
    (value) => parseSource(splitPair(value).value?.trim() ?? "") !== undefined,
    "is not NAME=git:URL#REF, NAME=file:PATH or NAME=cmd:COMMAND",
  ),
  pair,
);

const ACTOR = { value: "ACTOR", read: actor };
const DURATION = { value: "DURATION", read: duration };
const PATH = { value: "PATH", read: filePath };
const GLOB = { value: "GLOB", read: v.pipe(nonBlank, v.trim()) };
const SENTENCE = { value: "TEXT", read: v.pipe(nonBlank, v.transform(oneLine)) };

export const CONTRACT_ARGS = {
  executor: option("Who may claim it; by default, any", { value: "ACTOR", read: executor }),
  verifier: option("Who closes it; by default, you", ACTOR),
  owner: option("The person who may lift a limit; by default, your principal or git identity", ACTOR),
  because: option("Why you cannot do it yourself", SENTENCE),
  "require-signed": options("A role that must sign with an enrolled key", { value: "ROLE", read: oneOf(ROLES) }),
  "trust-branch": option("Where enrolled keys are read; by default, the remote's default branch", {
    value: "BRANCH",
    read: nonBlank,
  }),
  "report-to": option("The one channel; by default, ledger", { value: "PLACE", read: text }),
  due: option("When `started` is due, as a duration or a time; by default, 24h", { value: "WHEN", read: due }),
  "quiet-after": option("How long the holder may say nothing; by default, 72h", DURATION),
  checkout: option("The checkout that the executor must use", PATH),
  "not-checkout": options("A checkout that it must not use", PATH),
  pin: options("An input: git:URL#REF, file:PATH (a file or folder) or cmd:COMMAND", {
    value: "NAME=SOURCE",
    read: pin,
  }),
  expect: options("An input's value, where you cannot measure it", { value: "NAME=VALUE", read: pair }),
  copy: options("The executor's copy of a git input", { value: "NAME=PATH", read: pair }),
  fresh: options("A git input that the claim clones afresh", { value: "NAME", read: nonBlank }),
  "push-to": options("Refs that may be pushed; by default, the handed branch", { value: "[URL#]GLOB", read: nonBlank }),
  limit: options("A limit in words", SENTENCE),
  "fails-if": options("A reason to stop and report", SENTENCE),
  check: options("A command that must pass", { value: "NAME=COMMAND", read: pair }),
  setup: option("A command to run before the checks; empty removes it", {
    value: "COMMAND",
    read: v.pipe(text, v.trim()),
  }),
  timeout: option(`The time limit of each command; by default, ${DEFAULT_CHECK_TIMEOUT}`, DURATION),
  "check-on": option("The ref that is cloned for the checks, or in-place; by default, the handed branch", {
    value: "REF",
    read: nonBlank,
  }),
  "check-with": options("A fresh clone at ../NAME; a bare name is that input at its pin", {
    value: "NAME[=URL#REF]",
    read: nonBlank,
  }),
  into: option("The branch that it must land on; the bean gets a branch of its own. Implies --prove", {
    value: "BRANCH",
    read: v.pipe(text, v.trim()),
  }),
  review: flag("`ready` captures the work for review, and it must pass `review gate` before it is verified"),
  results: options("The JUnit XML files that a check writes", { value: "NAME=GLOB", read: pair }),
  prove: flag("A check must fail without the work, and the existing tests must stay intact"),
  "no-prove": flag("Ask for no proof, whatever the bean or the config says"),
  refactor: flag("Like --prove, but nothing is expected to fail without the work"),
  tests: options("More test files, or with ! in front, files that are no tests", GLOB),
  "may-change": options("Test files that the work is expected to edit; implies --prove", GLOB),
};

export function termsFromArgs(args: ArgumentValues<typeof CONTRACT_ARGS>): Terms {
  const copies = [...args.copy, ...args.fresh.map((name) => ({ name, value: FRESH }))];
  requireUniqueNames("--check", args.check);
  requireUniqueNames("--pin", args.pin);
  requireUniqueNames("--results", args.results);
  requireUniqueNames("--expect", args.expect);
  requireUniqueNames("--copy or --fresh", copies);
  const inputs = new Map<string, Input>();
  const input = (name: string) => inputs.getOrInsert(name, { source: "", expected: "", name });
  for (const { name, value } of args.pin) input(name).source = value;
  for (const { name, value } of args.expect) input(name).expected = value;
  for (const { name, value } of copies) input(name).copy = value;
  return {
    executor: args.executor,
    verifier: args.verifier,
    owner: args.owner,
    because: args.because,
    require_signed: args["require-signed"],
    trust_branch: args["trust-branch"],
    report_to: args["report-to"],
    due: args.due,
    quiet_after: args["quiet-after"],
    checkout: args.checkout,
    not_checkout: args["not-checkout"],
    inputs: [...inputs.values()],
    push_to: args["push-to"],
    limits: args.limit,
    fails_if: args["fails-if"],
    items: args.check.map(({ name, value }) => ({ name, command: value })),
    setup: args.setup,
    timeout: args.timeout,
    check_on: args["check-on"],
    check_with: args["check-with"],
    results: args.results.map(({ name, value }) => `${name}=${value}`),
    into: args.into,
    review: args.review ? "required" : undefined,
    proof: proofTerm(args),
    test_files: args.tests,
    may_change: args["may-change"],
  };
}

function proofTerm({ prove, refactor, "no-prove": noProve }: ArgumentValues<typeof CONTRACT_ARGS>): string | undefined {
  if (noProve && (prove || refactor))
    throw usageError(`--no-prove contradicts --${prove ? "prove" : "refactor"}`, "give one of the two");
  if (refactor) return "refactor";
  if (prove) return "required";
  return noProve ? "none" : undefined;
}

/** The config's `assign` block is read as the flags of the same names. */
export function termsFromConfig({ assign }: Config): Terms {
  const flags = new Map(Object.entries(CONTRACT_ARGS));
  const raw: RawValues = {};
  try {
    for (const [key, value] of Object.entries(assign)) {
      const name = key.replaceAll("_", "-");
      const flag = flags.get(name);
      const meant = closestName(name, [...flags.keys()]);
      if (flag === undefined)
        throw usageError(`"${key}" is not a flag of assign${meant ? `; did you mean ${meant}?` : ""}`, "");
      const values =
        typeof value === "string" || Array.isArray(value)
          ? [value].flat()
          : Object.entries(value).map((entry) => entry.join("="));
      if (!flag.repeats && typeof value !== "string") throw usageError(`"${key}" takes one value`, "");
      const text = values.join("").trim();
      if (flag.type === "boolean" && !/^(?:true|false)$/i.test(text)) throw usageError(`"${key}" is true or false`, "");
      raw[name] = flag.type === "boolean" ? /^true$/i.test(text) : flag.repeats ? values : text;
    }
    return termsFromArgs(readValues(raw, CONTRACT_ARGS, "assign"));
  } catch (error) {
    const message = `${CONFIG_PATH}, under assign: ${keepOwnError(error).message}`;
    throw new BatonError("INVALID_CONFIG", message, { hint: `correct ${CONFIG_PATH}` });
  }
}

function requireUniqueNames(flag: string, given: readonly { name: string }[]): void {
  const repeated = given.find(({ name }, index) => given.findIndex((each) => each.name === name) !== index);
  if (repeated !== undefined)
    throw usageError(`${flag} is given twice for "${repeated.name}"`, "give each a name of its own");
}
