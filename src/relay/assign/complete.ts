// From what was given to a whole contract: flags first, then the file, then the config, then the defaults.
import { resolve } from "node:path";
import { isLocalPath } from "../../git/names.ts";
import { remotesOf } from "../../git/remote.ts";
import { gitActor } from "../../identity/actor.ts";
import { isAgent } from "../../identity/actor-id.ts";
import type { Ledger } from "../../ledger/ledger.ts";
import { abbreviateHome, expandHome, realPath } from "../../system/files.ts";
import { oneLine } from "../../system/text.ts";
import { formatTime, parseDuration, parseTime } from "../../system/time.ts";
import { mergeByName, overlay, withDefaults } from "../contract/gather.ts";
import { parseAddress, parseSource } from "../contract/source.ts";
import { ANY, type Contract, FRESH, LEDGER, splitPair, type Terms } from "../contract/terms.ts";
import { plainUrl } from "../limits.ts";
import type { Relay } from "../state.ts";

export interface Given {
  flags: Terms;
  file: Terms;
  config: Terms;
  standing: Pick<Contract, "limits" | "fails_if">;
}

export interface Occasion {
  coordinator: string;
  branch: string;
  defaultBranch: string | undefined;
  previous: Relay | undefined;
}

export function completeContract(ledger: Ledger, given: Given, occasion: Occasion): Contract {
  const { coordinator, branch } = occasion;
  const { context, repository } = ledger;
  const flags = portable(ledger, given.flags, context.directory);
  const written = portable(ledger, withDefaults(renewed(given.file, occasion), given.config), repository.top);
  const terms = overlay(written, flags);
  const { due = "24h" } = terms;
  const span = parseDuration(due);
  const time = span === undefined ? parseTime(due) : new Date(context.now().getTime() + span);
  return {
    ...terms,
    coordinator,
    executor: terms.executor ?? ANY,
    verifier: terms.verifier ?? coordinator,
    owner: terms.owner ?? (isAgent(coordinator) ? gitActor(repository) : coordinator),
    not_checkout: terms.not_checkout ?? [],
    require_signed: terms.require_signed ?? [],
    trust_branch: terms.trust_branch ?? occasion.defaultBranch,
    report_to: terms.report_to ?? LEDGER,
    due: time === undefined ? due : formatTime(time),
    quiet_after: terms.quiet_after ?? "72h",
    inputs: terms.inputs ?? [],
    push_to: terms.push_to ?? [branch],
    limits: mergeByName(given.standing.limits, terms.limits, { name: oneLine }),
    fails_if: mergeByName(given.standing.fails_if, terms.fails_if, { name: oneLine }),
    check_on: terms.check_on ?? branch,
    check_with: terms.check_with ?? [],
    timeout: terms.timeout ?? "30m",
    items: terms.items ?? [],
  };
}

/** What the last assignment wrote only because of its time or its branch moves with them. */
function renewed(file: Terms, { previous, branch }: Occasion): Terms {
  if (previous === undefined) return file;
  const { at, payload } = previous.assignment;
  const span = Math.round((Date.parse(payload.contract.due) - Date.parse(at)) / 60_000);
  const moved = (ref: string): string => (ref === payload.branch ? branch : ref);
  return {
    ...file,
    due: file.due !== payload.contract.due ? file.due : span > 0 ? `${span}m` : undefined,
    push_to: file.push_to?.map(moved),
    check_on: file.check_on && moved(file.check_on),
  };
}

/** Paths as another machine can read them. Relative ones start from `directory`. */
function portable(ledger: Ledger, terms: Terms, directory: string): Terms {
  const { userHome } = ledger.context.settings;
  const short = (path: string): string => abbreviateHome(abbreviateHome(path, userHome), realPath(userHome));
  const checkout = (path: string): string => (/^[~<]/.test(path) ? path : short(resolve(directory, path)));
  function address(text: string, bare: "url" | "ref"): string {
    const { url } = parseAddress(text, bare);
    const named = remotesOf(ledger.repository).find(({ name }) => name === url)?.url;
    const full = named ?? (url !== "" && isLocalPath(url) && !/^[~<-]/.test(url) ? resolve(directory, url) : url);
    // Each side reaches the handed repository by its own remote, so that one is written without a URL.
    const isHanded =
      ledger.remote !== undefined && plainUrl(expandHome(full, userHome)) === plainUrl(ledger.remote.url);
    if (isHanded) return bare === "ref" ? parseAddress(text, bare).ref : `#${parseAddress(text, bare).ref}`;
    return full + text.slice(url.length);
  }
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
      // A relative copy stays so: it is beside the executor's checkout, wherever that is.
      ...(input.copy !== FRESH && input.copy?.startsWith("/") && { copy: short(input.copy) }),
    })),
    push_to: terms.push_to?.map((glob) => address(glob, "ref")),
    check_on: terms.check_on && address(terms.check_on, "ref"),
    check_with: terms.check_with?.map((text) => {
      const { name, value } = splitPair(text);
      return value === undefined ? name : `${name}=${address(value, "url")}`;
    }),
  };
}
