// Measuring the inputs at assignment, to pin them.
import { gitList, gitOrUndefined, literal, resolve, SUBMODULE_MODE } from "#git";
import type { Ledger } from "#ledger";
import { type Input, type PinSource, parseSource } from "#relay/contract";
import { compare, measureServed, probe } from "#relay/inputs";
import { abbreviated } from "#relay/rules";
import { oneLine, shellWord, stop } from "#system";

export interface PinOptions {
  /** The tip of the handed branch. */
  tip: string;
  timeout: number;
  /** The path of the bean that is being assigned. */
  beanPath: string;
  /** The inputs whose values were given with `--expect`, which the coordinator may be unable to measure. */
  givenByHand: readonly string[];
}

export async function pinInputs(
  ledger: Ledger,
  inputs: readonly Input[],
  options: PinOptions,
): Promise<{ inputs: Input[]; untracked: string[] }> {
  const pinned = [];
  const untracked = [];
  for (const input of inputs) {
    const source = parseSource(input.source);
    if (source?.kind === "file" && `${options.beanPath}/`.startsWith(`${source.path}/`)) {
      throw stop("PIN_UNMEASURED", `the input "${input.name}" includes the bean's own file, which every step changes`, {
        hint: `pin a file or folder that leaves out ${options.beanPath}`,
      });
    }
    const onBranch =
      source?.kind === "file" ? await resolve(ledger.repository, `${options.tip}:${source.path}`) : undefined;
    if (source?.kind === "file" && onBranch === undefined) untracked.push(input.name);
    let { expected } = input;
    if (source !== undefined && !options.givenByHand.includes(input.name)) {
      const pin = { input, source, onBranch, timeout: options.timeout };
      if (expected === "") expected = await measurePin(ledger, pin);
      else await warnIfMoved(ledger, pin);
    }
    pinned.push({ ...input, expected });
  }
  return { inputs: pinned, untracked };
}

interface Pin {
  input: Input;
  source: PinSource;
  /** The id of a pinned file or folder on the handed branch. */
  onBranch: string | undefined;
  timeout: number;
}

async function measurePin(ledger: Ledger, { input: { name }, source, onBranch, timeout }: Pin): Promise<string> {
  const {
    value = onBranch,
    problem,
    differing = [],
  } = await probe(ledger, source, { name, timeout, expected: onBranch });
  if (value === undefined) {
    throw stop("PIN_UNMEASURED", `cannot measure the input "${name}": ${problem}`, {
      hint: `correct its source, or give its value with --expect ${name}=VALUE`,
    });
  }
  if (source.kind !== "file" || value === onBranch) return value;
  // The coordinator's checkout is only out of date. The executor gets the branch's version, so that one is pinned.
  if (onBranch !== undefined && value === (await resolve(ledger.repository, `HEAD:${source.path}`))) return onBranch;
  if (onBranch === undefined && (await gitOrUndefined(ledger.repository, ["check-ignore", "--", source.path])))
    return value;
  const entries = await gitList(ledger.repository, ["ls-files", "--stage", "-z", "--", literal(source.path)]);
  if (entries.some((entry) => entry.startsWith(SUBMODULE_MODE) && entry.endsWith(`\t${source.path}`))) {
    throw stop("PIN_UNMEASURED", `cannot measure the input "${name}": ${source.path} is a submodule`, {
      hint: `pin the folder that holds it, or its repository with --pin ${name}=git:URL#REF`,
    });
  }
  throw stop("UNPUSHED_WORK", `the input "${name}" is ${source.path} as it is here, which the executor could not see`, {
    details: differing.slice(0, 20),
    hint: `commit and push ${source.path}, ${differing.length > 0 ? "or have git ignore what is only built there, " : ""}and assign again`,
  });
}

/**
 * A pin that the bean already has is kept, with a warning. Measuring it again would accept any change, even to a
 * checker.
 */
async function warnIfMoved(ledger: Ledger, { input, source, onBranch, timeout }: Pin): Promise<void> {
  const { name, expected } = input;
  const { status, have } =
    source.kind === "git"
      ? await measureServed(ledger, input, { address: source, mayMove: false })
      : compare(
          input,
          source,
          onBranch ? { value: onBranch } : await probe(ledger, source, { name, timeout, expected }),
        );
  if (status !== "mismatch") return;
  const values = `is pinned at ${abbreviated(oneLine(expected))} but is now ${abbreviated(oneLine(have ?? ""))}`;
  ledger.context.progress.warn(
    `the input "${name}" ${values}, so a claim may stop; --pin ${shellWord(`${name}=${input.source}`)} pins it anew`,
  );
}
