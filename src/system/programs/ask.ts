import type { Environment } from "../context.ts";
import { BatonError } from "../error.ts";
import { cannotStartError, findProgram } from "./find.ts";

/** The output of a short program, for a caller that cannot await. It throws if the program is missing or fails. */
export function askProgram(
  [name = "", ...words]: readonly string[],
  { directory, environment, input = "" }: { directory: string; environment: Environment; input?: string },
): Buffer {
  const program = findProgram(name, environment);
  if (program === undefined) throw cannotStartError(name, directory);
  const stdin = input === "" ? "ignore" : Buffer.from(input);
  const { success, stdout, stderr } = Bun.spawnSync([program, ...words], { cwd: directory, env: environment, stdin });
  if (success) return stdout;
  const [reason] = stderr.toString().trim().split("\n");
  throw new BatonError("PROGRAM_FAILED", `${name} failed in ${directory}${reason ? `: ${reason}` : ""}`, {
    hint: `put right what ${name} reports, and run the command again`,
  });
}
