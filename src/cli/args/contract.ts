// The flags that set a contract's terms. The config's `assign` block gives defaults under the same names.
import * as v from "valibot";
import { expandActor } from "../../identity/actor-id.ts";
import { mergeByName } from "../../relay/contract/gather.ts";
import { parseSource } from "../../relay/contract/source.ts";
import { ANY, FRESH, type Input, ROLES, splitPair, type Terms } from "../../relay/contract/terms.ts";
import { CONFIG_PATH, type Config } from "../../system/config.ts";
import { BatonError, usageError } from "../../system/error.ts";
import { oneLine } from "../../system/text.ts";
import { type ArgumentValues, option, options, type RawValues } from "./command.ts";
import { readValues } from "./parse.ts";
import { closestName } from "./suggest.ts";
import { actor, due, duration, filePath, nonBlank, oneOf, pair, text } from "./values.ts";

const executor = v.pipe(
  v.string(),
  v.transform((value) => (value === ANY ? ANY : expandActor(value))),
  v.string("is not `any`, an agent's name, an e-mail address or an actor id"),
);
const sentence = v.pipe(nonBlank, v.transform(oneLine));
const pin = v.pipe(
  v.string(),
  v.check(
    (value) => parseSource(splitPair(value).value?.trim() ?? "") !== undefined,
    "is not NAME=git:URL#REF, NAME=file:PATH or NAME=cmd:COMMAND",
  ),
  pair,
);

export const CONTRACT_ARGS = {
  executor: option("Who may claim it; by default, any", { value: "ACTOR", read: executor }),
  verifier: option("Who closes it; by default, you", { value: "ACTOR", read: actor }),
  owner: option("The person who may lift a limit; by default, your principal or git identity", {
    value: "ACTOR",
    read: actor,
  }),
  because: option("Why you cannot do it yourself", { value: "TEXT", read: sentence }),
  "require-signed": options("A role that must sign with an enrolled key", { value: "ROLE", read: oneOf(ROLES) }),
  "trust-branch": option("Where enrolled keys are read; by default, the remote's default branch", {
    value: "BRANCH",
    read: nonBlank,
  }),
  "report-to": option("The one channel; by default, ledger", { value: "PLACE", read: text }),
  due: option("When `started` is due, as a duration or a time; by default, 24h", { value: "WHEN", read: due }),
  "quiet-after": option("How long the holder may say nothing; by default, 72h", { value: "DURATION", read: duration }),
  checkout: option("The checkout that the executor must use", { value: "PATH", read: filePath }),
  "not-checkout": options("A checkout that it must not use", { value: "PATH", read: filePath }),
  pin: options("An input: git:URL#REF, file:PATH or cmd:COMMAND", { value: "NAME=SOURCE", read: pin }),
  expect: options("An input's value, where you cannot measure it", { value: "NAME=VALUE", read: pair }),
  copy: options("The executor's copy of a git input", { value: "NAME=PATH", read: pair }),
  fresh: options("A git input that the claim clones afresh", { value: "NAME", read: nonBlank }),
  "push-to": options("Refs that may be pushed; by default, the handed branch", { value: "[URL#]GLOB", read: nonBlank }),
  limit: options("A limit in words", { value: "TEXT", read: sentence }),
  "fails-if": options("A reason to stop and report", { value: "TEXT", read: sentence }),
  check: options("A command that must pass", { value: "NAME=COMMAND", read: pair }),
  setup: option("A command to run before the checks; empty removes it", {
    value: "COMMAND",
    read: v.pipe(text, v.trim()),
  }),
  timeout: option("The time limit of each command; by default, 30m", { value: "DURATION", read: duration }),
  "check-on": option("The ref that is cloned for the checks, or in-place; by default, the handed branch", {
    value: "REF",
    read: nonBlank,
  }),
  "check-with": options("A fresh clone at ../NAME; a bare name is that input at its pin", {
    value: "NAME[=URL#REF]",
    read: nonBlank,
  }),
};

export function termsFromArgs(args: ArgumentValues<typeof CONTRACT_ARGS>): Terms {
  const blank = { source: "", expected: "" };
  const inputs: Input[] = [
    ...args.pin.map(({ name, value }) => ({ ...blank, name, source: value })),
    ...args.expect.map(({ name, value }) => ({ ...blank, name, expected: value })),
    ...args.copy.map(({ name, value }) => ({ ...blank, name, copy: value })),
    ...args.fresh.map((name) => ({ ...blank, name, copy: FRESH })),
  ];
  requireUniqueNames("--check", args.check);
  requireUniqueNames("--pin", args.pin);
  requireUniqueNames("--expect", args.expect);
  const copies = inputs.filter(({ copy }) => copy !== undefined);
  requireUniqueNames("--copy or --fresh", copies);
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
    inputs: mergeByName([], inputs, {
      name: (input) => input.name,
      merge: (earlier, later) => ({ ...later, ...earlier, expected: earlier.expected || later.expected }),
    }),
    push_to: args["push-to"],
    limits: args.limit,
    fails_if: args["fails-if"],
    items: args.check.map(({ name, value }) => ({ name, command: value })),
    setup: args.setup,
    timeout: args.timeout,
    check_on: args["check-on"],
    check_with: args["check-with"],
  };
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
      raw[name] = flag.repeats ? values : values.join("").trim();
    }
    return termsFromArgs(readValues(raw, CONTRACT_ARGS, "assign"));
  } catch (error) {
    if (!(error instanceof BatonError)) throw error;
    throw new BatonError("INVALID_CONFIG", `${CONFIG_PATH}, under assign: ${error.message}`, {
      hint: `correct ${CONFIG_PATH}`,
    });
  }
}

function requireUniqueNames(flag: string, given: readonly { name: string }[]): void {
  const repeated = given.find(({ name }, index) => given.findIndex((each) => each.name === name) !== index);
  if (repeated !== undefined)
    throw usageError(`${flag} is given twice for "${repeated.name}"`, "give each a name of its own");
}
