// What every review command has in common: its repository, and one document printed as JSON or as text.
import { resolve } from "node:path";
import type { Trust } from "#identity";
import { knownTrust, type Ledger, openLedger } from "#ledger";
import { chooseRevision, type Diagnostic, loadReview, type Review, type Revision } from "#review";
import { BatonError, type ErrorParts, oneLine } from "#system";
import { jsonText } from "../../text/json.ts";
import type { Terminal } from "../../text/terminal.ts";
import { type Arguments, type ArgumentValues, type Declaration, flag, type Invocation, option } from "../command.ts";
import { filePath, oneOf } from "../values.ts";
import { catalogueAfterFetch, SYNC_ARGS, sendIfWanted } from "./sync.ts";

export const OUTPUT_ARGS = {
  format: option("json, or text for people", { value: "FORMAT", read: oneOf(["json", "text"]) }),
  pretty: flag("Indent the JSON"),
  repo: option("The same as -C", { value: "DIR", read: filePath }),
};

export interface ReviewOutput {
  document: object;
  diagnostics?: readonly Diagnostic[];
  text(terminal: Terminal): string;
  /** For a command that writes: the short id of what it recorded. */
  recorded?: string | undefined;
  failure?: ({ code: string; message: string } & ErrorParts) | undefined;
}

export interface ReviewSession {
  context: Invocation;
  ledger: Ledger;
  trust: Trust;
  catalogue: Revision[];
  /** Loads the review of the revision or the bean that the user named, or else of the only current one. */
  open(input: string | undefined): Promise<Review>;
}

interface ReviewDeclaration<A extends Arguments>
  extends Pick<Declaration<A, ReviewOutput>, "meta" | "details" | "args" | "examples" | "notOverMcp"> {
  /** The JSON's `schema`, after `baton.review-`. */
  schema: string;
  /** By default, JSON. */
  format?: "text";
  writes?: true;
  run(args: ArgumentValues<A>, session: ReviewSession): Promise<ReviewOutput>;
}

export function reviewCommand<const A extends Arguments>(
  declared: ReviewDeclaration<A>,
): Declaration<A & typeof SYNC_ARGS & typeof OUTPUT_ARGS, ReviewOutput> {
  const { schema, format, writes = false, run, ...rest } = declared;
  const json = ({ document, diagnostics = [], failure }: ReviewOutput): object => ({
    success: failure === undefined,
    schema: `baton.review-${schema}`,
    version: 1,
    ...document,
    diagnostics,
  });
  return {
    ...rest,
    args: { ...declared.args, ...SYNC_ARGS, ...OUTPUT_ARGS },
    async run(args: ArgumentValues<A> & ArgumentValues<typeof SYNC_ARGS & typeof OUTPUT_ARGS>, given) {
      const context = { ...given, directory: resolve(given.directory, args.repo ?? ".") };
      const ledger = await openLedger(context);
      const { revision, id }: Readonly<Record<string, unknown>> = args;
      const isAsked = args.sync;
      const { catalogue, unreachable } = await catalogueAfterFetch(ledger, { isAsked, writes, named: revision ?? id });
      const { trust } = await knownTrust(ledger);
      const open = async (input: string | undefined): Promise<Review> =>
        loadReview(ledger, await chooseRevision(ledger, catalogue, input));
      const output = await run(args, { context, ledger, trust, catalogue, open });
      if (output.recorded === undefined) return output;
      const { sent, failure } = await sendIfWanted(ledger, { name: output.recorded, isAsked, unreachable });
      if (failure && output.failure) context.progress.warn(`${failure.message}; ${failure.hint}`);
      const unsent = failure && { ...failure, message: failure.message };
      return { ...output, document: { ...output.document, sent }, failure: output.failure ?? unsent };
    },
    render(output, terminal, args: ArgumentValues<typeof OUTPUT_ARGS>) {
      if ((args.format ?? (args.pretty ? "json" : format)) !== "text")
        return jsonText(json(output), { pretty: args.pretty });
      const notes = (output.diagnostics ?? []).map(({ code, message }) =>
        terminal.paint("yellow", oneLine(`${code}: ${message}`)),
      );
      return [output.text(terminal), ...notes].join("\n");
    },
    json,
    failure: (output) =>
      output.failure &&
      new BatonError(output.failure.code, output.failure.message, {
        ...output.failure,
        facts: { ...json(output) },
      }),
  };
}
