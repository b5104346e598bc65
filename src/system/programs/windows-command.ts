// Windows gives a program one command line, which the program splits into words by its own rules.
import type { Environment } from "../context.ts";
import { isFile } from "../disk/files.ts";
import { BatonError } from "../error.ts";
import { cannotStartError, findProgram, gitTools } from "./find.ts";

export interface ProgramCall {
  argv: readonly string[];
  directory: string;
  environment: Environment;
}

/** The same call, in a form that gets each word to the program as it is. */
export function windowsCall(call: ProgramCall): ProgramCall {
  const [name = "", ...words] = call.argv;
  const program = findProgram(name, call.environment, call.directory);
  if (program === undefined) throw cannotStartError(name, call.directory);
  if (/(?:^|\\)sh\.exe$/i.test(program) && words[0] === "-c" && words.length === (words[1] === "--" ? 3 : 2))
    return throughShell(call, words.at(-1) ?? "", program);
  if (/\.(?:exe|com)$/i.test(program)) return { ...call, argv: [program, ...words] };
  // npm writes a shell script beside each batch file that it installs.
  const script = program.replace(/\.(?:cmd|bat)$/i, "");
  if (isFile(script))
    return throughShell(call, `exec ${[script.replaceAll("\\", "/"), ...words].map(quote).join(" ")}`);
  const unsafe = words.find((word) => /["%!^&|<>\r\n]/.test(word));
  if (unsafe === undefined) return { ...call, argv: [program, ...words] };
  throw new BatonError("UNSAFE_ARGUMENT", `${program} is a batch file, and would read this as commands: ${unsafe}`, {
    hint: "name the program that the batch file starts, in its place",
  });
}

/** Git's `sh` halves the backslashes in its command line. A variable reaches it unchanged. */
function throughShell(call: ProgramCall, script: string, shell = findProgram("sh", call.environment)): ProgramCall {
  if (shell === undefined) throw cannotStartError("sh", call.directory);
  // MinGit's `sh` does not add its own folder to PATH. That goes first, since Windows has another `find` and `sort`.
  const tools = gitTools(call.environment);
  const PATH = [...(shell.startsWith(`${tools[0]}\\`) ? tools.slice(-1) : []), call.environment.PATH].join(";");
  return {
    ...call,
    argv: [shell, "-c", 'eval "$BATON_SCRIPT"'],
    environment: { ...call.environment, PATH, BATON_SCRIPT: `unset BATON_SCRIPT; ${script}` },
  };
}

function quote(word: string): string {
  return `'${word.replaceAll("'", "'\\''")}'`;
}
