import type { ConsolaInstance, ConsolaReporter, LogType } from "consola/core";
import type { BatonError, Environment, Progress } from "#system";
import { describeStream, isAttended, STDERR, writeAll } from "../streams.ts";
import { startSpinner } from "./spinner.ts";
import { openTerminal, type Style, type Terminal } from "./terminal.ts";

/** Progress, warnings, errors and questions: all that Baton writes for people besides a command's result. */
export interface Messages extends Progress {
  printError(error: BatonError): void;
  /** Call it before writing to stdout, which may be the same terminal. */
  clearSpinner(): void;
  /** Undefined where there is no terminal to ask at. */
  confirm(question: string): Promise<boolean | undefined>;
}

const LABELS: Partial<Record<LogType, [Style, string]>> = {
  error: ["red", "error:"],
  warn: ["yellow", "warning:"],
  info: ["cyan", "hint:"],
};

export function openMessages(environment: Environment): Messages {
  const stream = describeStream(STDERR);
  const spinner = stream.interactive && environment.TERM !== "dumb" ? startSpinner(stream.width) : undefined;
  const aside: Progress["aside"] = (work) => spinner?.pauseDuring(work) ?? work();
  let instance: ConsolaInstance | undefined;
  /** Most commands print no message, so consola is loaded for the first one. */
  function consola(): ConsolaInstance {
    const { createConsola }: typeof import("consola/core") = require("consola/core");
    instance ??= createConsola({
      reporters: [{ log: () => spinner?.clear() }, stderrReporter(openTerminal(stream, environment))],
      throttle: 0,
    });
    return instance;
  }
  return {
    aside,
    doing: (activity) => spinner?.show(activity),
    clearSpinner: () => spinner?.clear(),
    say: (line) => consola().log(line),
    warn: (line) => consola().warn(line),
    printError({ message, details, hint }) {
      const indented = details.flatMap((detail) => detail.split("\n")).map((line) => `  ${line}`.trimEnd());
      consola().error(message, ...indented);
      consola().info(hint);
    },
    async confirm(question) {
      if (!isAttended()) return undefined;
      // Only consola's full build can prompt, and it takes longer to load than its core.
      const full = (await import("consola")).consola;
      const options = { type: "confirm", initial: false, cancel: "undefined" } as const;
      return (await aside(() => full.prompt(question, options))) === true;
    },
  };
}

/** consola's own reporters pass escapes through, print `log` and `info` on stdout, and buffer what an exit would lose. */
function stderrReporter(terminal: Terminal): ConsolaReporter {
  const warnings = new Set<string>();
  return {
    log({ type, args }) {
      const text = args.join("\n");
      // A step that is retried would give the same warning each time.
      if (type === "warn" && warnings.has(text)) return;
      if (type === "warn") warnings.add(text);
      const label = LABELS[type];
      writeAll(STDERR, terminal.finish(`${label ? `${terminal.paint(...label)} ` : ""}${text}\n`));
    },
  };
}
