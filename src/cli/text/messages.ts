import type { ConsolaInstance, LogObject } from "consola/core";
import type { Environment, Progress } from "../../system/context.ts";
import type { BatonError } from "../../system/error.ts";
import { describeStream, isAttended, STDERR, writeAll } from "../streams.ts";
import { startSpinner } from "./spinner.ts";
import { openTerminal, type Terminal } from "./terminal.ts";

/** All that Baton says to people beside its results, on stderr. */
export interface Messages extends Progress {
  fail(error: BatonError): void;
  /** Call it before writing to stdout, which may be the same terminal. */
  makeRoom(): void;
  confirm(question: string): Promise<boolean | undefined>;
}

export function openMessages(environment: Environment): Messages {
  let instance: ConsolaInstance | undefined;
  const warned = new Set<string>();
  const stream = describeStream(STDERR);
  const spinner = stream.interactive && environment.TERM !== "dumb" ? startSpinner(stream.width) : undefined;
  function logger(): ConsolaInstance {
    spinner?.clear();
    instance ??= createLogger(openTerminal(stream, environment));
    return instance;
  }
  async function aside<T>(work: () => Promise<T>): Promise<T> {
    const resume = spinner?.pause();
    try {
      return await work();
    } finally {
      resume?.();
    }
  }
  return {
    aside,
    doing: (activity) => spinner?.show(activity),
    makeRoom: () => spinner?.clear(),
    say: (line) => logger().log(line),
    warn(line) {
      // A retried step meets the same trouble each time round.
      if (!warned.has(line)) logger().warn(line);
      warned.add(line);
    },
    fail(error) {
      const details = error.details.flatMap((detail) => detail.split("\n")).map((line) => `  ${line}`.trimEnd());
      logger().error([error.message, ...details].join("\n"));
      logger().info(error.hint);
    },
    async confirm(question) {
      if (!isAttended()) return undefined;
      const { consola } = await import("consola");
      const options = { type: "confirm", initial: false, cancel: "undefined" } as const;
      return (await aside(() => consola.prompt(question, options))) === true;
    },
  };
}

function createLogger(terminal: Terminal): ConsolaInstance {
  const { createConsola }: typeof import("consola/core") = require("consola/core");
  const labels: Partial<Record<LogObject["type"], string>> = {
    error: `${terminal.paint("red", "error:")} `,
    warn: `${terminal.paint("yellow", "warning:")} `,
    info: `${terminal.paint("cyan", "hint:")} `,
  };
  function log({ type, args }: LogObject): void {
    writeAll(STDERR, terminal.finish(`${labels[type] ?? ""}${args.join(" ")}\n`));
  }
  return createConsola({ reporters: [{ log }], throttle: 0 });
}
