import type { ConsolaInstance, LogObject } from "consola/core";
import type { Environment, Progress } from "../system/context.ts";
import type { BatonError } from "../system/error.ts";
import { describeStream, isAttended, STDERR, writeAll } from "./streams.ts";
import { openTerminal, type Terminal } from "./terminal.ts";

/** All that Baton says to people beside its results, on stderr. */
export interface Messages extends Progress {
  fail(error: BatonError): void;
  confirm(question: string): Promise<boolean | undefined>;
}

export function openMessages(environment: Environment): Messages {
  let instance: ConsolaInstance | undefined;
  const warned = new Set<string>();
  function logger(): ConsolaInstance {
    instance ??= createLogger(openTerminal(describeStream(STDERR), environment));
    return instance;
  }
  return {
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
      return (await consola.prompt(question, options)) === true;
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
