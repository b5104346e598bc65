// From what was given to a whole contract: flags first, then the file, then the config, then the defaults.

import { isAbsolute, resolve } from "node:path";
import { DEFAULT_CHECK_TIMEOUT } from "#checks";
import { isRefName } from "#git";
import { findPrincipal, gitActor, NO_TRUST, readTrust, type Trust } from "#identity";
import { fetchLedger, type Ledger, withRemoteLock } from "#ledger";
import {
  ANY,
  applyFlags,
  type Contract,
  type DoneItem,
  FRESH,
  featuresNeeded,
  type Input,
  LEDGER,
  mergeByName,
  parseSource,
  splitPair,
  type Terms,
  withDefaults,
} from "#relay/contract";
import { portableAddress } from "#relay/inputs";
import type { Relay } from "#relay/rules";
import { tipOf } from "#relay/store";
import { abbreviateHome, BatonError, formatTime, oneLine, realPath, resolveTime } from "#system";

export interface TermSources {
  flags: Terms;
  file: Terms;
  config: Terms;
  standard: Pick<Contract, "limits" | "fails_if">;
}

export interface ContractDefaults {
  coordinator: string;
  branch: string;
  defaultBranch: string | undefined;
  previous: Relay | undefined;
  fetchTrust(branch: string | undefined): Promise<Trust>;
}

/** Also fetches the contract's trust branch, which may name the owner, and returns what it says. */
export async function completeContract(
  ledger: Ledger,
  given: TermSources,
  defaults: ContractDefaults,
): Promise<{ contract: Contract; trust: Trust }> {
  const { coordinator, branch } = defaults;
  const { context, repository } = ledger;
  const flags = withPortablePaths(ledger, given.flags, context.directory);
  const fromFile = withDefaults(carryOverTerms(given.file, defaults), given.config);
  const written = withPortablePaths(ledger, fromFile, repository.top);
  const terms = applyFlags(written, flags);
  const stray = terms.inputs?.find(
    ({ name, source }) => source === "" && !written.inputs?.some((each) => each.name === name),
  );
  if (stray !== undefined) {
    throw new BatonError("NO_SUCH_INPUT", `the contract has no input "${stray.name}"`, {
      hint: `check the name, or add it with --pin ${stray.name}=SOURCE`,
    });
  }
  const { due = "24h" } = terms;
  const time = resolveTime(due, context.now());
  const trust_branch = terms.trust_branch ?? defaults.defaultBranch;
  // A bean that had a target before, and no proof, was assigned with --no-prove.
  const impliesProof = flags.may_change?.length || (terms.into && !defaults.previous?.contract.into);
  const trust = await defaults.fetchTrust(trust_branch);
  const contract = {
    ...terms,
    coordinator,
    executor: terms.executor ?? ANY,
    verifier: terms.verifier ?? coordinator,
    owner:
      terms.owner ??
      findPrincipal(trust, { actor: coordinator, at: formatTime(context.now()) }) ??
      gitActor(repository),
    not_checkout: terms.not_checkout ?? [],
    require_signed: terms.require_signed ?? [],
    trust_branch,
    report_to: terms.report_to ?? LEDGER,
    due: time === undefined ? due : formatTime(time),
    quiet_after: terms.quiet_after ?? "72h",
    inputs: terms.inputs ?? [],
    push_to: terms.push_to ?? [branch],
    limits: mergeByName(given.standard.limits, terms.limits, { name: oneLine }),
    fails_if: mergeByName(given.standard.fails_if, terms.fails_if, { name: oneLine }),
    check_on: terms.check_on ?? branch,
    check_with: terms.check_with ?? [],
    setup: terms.setup || undefined,
    timeout: terms.timeout ?? DEFAULT_CHECK_TIMEOUT,
    items: terms.items ?? [],
    results: terms.results?.length ? terms.results : undefined,
    proof: terms.proof === "none" ? undefined : (terms.proof ?? (impliesProof ? "required" : undefined)),
    into: terms.into || undefined,
  };
  return { contract: { ...contract, needs: featuresNeeded(contract) }, trust };
}

export async function fetchTrust(ledger: Ledger, branch: string | undefined): Promise<Trust> {
  if (branch === undefined || !isRefName(branch)) return NO_TRUST;
  await withRemoteLock(ledger, (lock) => fetchLedger(lock, [branch]));
  const tip = await tipOf(ledger, branch);
  if (tip !== undefined) return readTrust(ledger.repository, tip);
  ledger.context.progress.warn(`the trust branch ${branch} does not exist, so no key is trusted`);
  return NO_TRUST;
}

/** Carries a bean's terms over to a new assignment: the deadline restarts, refs follow the branch, amendments stay. */
function carryOverTerms(file: Terms, { previous, branch }: ContractDefaults): Terms {
  if (previous === undefined) return file;
  const { at, payload } = previous.assignment;
  const span = Math.round((Date.parse(payload.contract.due) - Date.parse(at)) / 60_000);
  const moved = (ref: string): string => (ref === payload.branch ? branch : ref);
  return {
    ...file,
    ...carryOverAmendments(file, payload.contract, previous.contract),
    due: file.due !== payload.contract.due ? file.due : span > 0 ? `${span}m` : undefined,
    push_to: file.push_to?.map(moved),
    check_on: file.check_on && moved(file.check_on),
  };
}

/**
 * Notes do not change the bean's file, so their amendments are applied here, except to a term that was edited since.
 */
function carryOverAmendments(file: Terms, assigned: Contract, amended: Contract): Terms {
  const name = (item: Input | DoneItem): string => ("name" in item ? item.name : item.text);
  function carried<T extends Input | DoneItem>(read: (terms: Terms) => readonly T[] | undefined): T[] {
    const find = (terms: Terms, item: T): T | undefined => read(terms)?.find((each) => name(each) === name(item));
    const unedited = read(amended)?.filter((item) => Bun.deepEquals(find(file, item), find(assigned, item)));
    return mergeByName<T>(read(file), unedited, { name });
  }
  return {
    setup: file.setup === assigned.setup ? amended.setup : file.setup,
    may_change: Bun.deepEquals(file.may_change, assigned.may_change) ? amended.may_change : file.may_change,
    inputs: carried((terms) => terms.inputs),
    items: carried((terms) => terms.items),
  };
}

/** Paths as another machine can read them. Relative ones start from `directory`. */
function withPortablePaths(ledger: Ledger, terms: Terms, directory: string): Terms {
  const { userHome } = ledger.context.settings;
  const short = (path: string): string => abbreviateHome(abbreviateHome(path, userHome), realPath(userHome));
  const checkout = (path: string): string => (/^[~<]/.test(path) ? path : short(resolve(directory, path)));
  const address = (text: string, bare: "url" | "ref"): string => portableAddress(ledger, text, { bare, directory });
  return {
    ...terms,
    checkout: terms.checkout && checkout(terms.checkout),
    not_checkout: terms.not_checkout?.map(checkout),
    inputs: terms.inputs?.map((input) => ({
      ...input,
      ...(parseSource(input.source)?.kind === "git" &&
        !input.source.startsWith("git://") && {
          source: `git:${address(input.source.replace(/^git:\s*/, ""), "url")}`,
        }),
      // Release 0.1 disregards an assignment whose path ends in a slash.
      ...(parseSource(input.source)?.kind === "file" && { source: input.source.replace(/(?<=[^/:])\/$/, "") }),
      // A relative path stays relative: it starts from the executor's checkout, wherever that is.
      ...(input.copy !== FRESH && input.copy && isAbsolute(input.copy) && { copy: short(input.copy) }),
    })),
    push_to: terms.push_to?.map((glob) => address(glob, "ref")),
    check_on: terms.check_on && address(terms.check_on, "ref"),
    check_with: terms.check_with?.map((text) => {
      const { name, value } = splitPair(text);
      return value === undefined ? name : `${name}=${address(value, "url")}`;
    }),
  };
}
