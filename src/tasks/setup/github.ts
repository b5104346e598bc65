// The GitHub Actions workflow that runs `verify --check-only`.
import {
  BatonError,
  CONFIG_PATH,
  type Context,
  fillTemplate,
  findProgram,
  readConfig,
  runsWithoutInstalling,
} from "#system";
import workflow from "../../../templates/github-workflow.yml.txt" with { type: "text" };
import type { FileEdits, Setup } from "./agents.ts";
import { wholeFile } from "./edits.ts";

export async function githubSetup(context: Context, top: string, given: string | undefined): Promise<Setup> {
  const command = requireCommand((given ?? (await readConfig(context, top)).install)?.trim());
  const program = /^[a-z][\w-]*(?= |$)/.exec(command)?.[0];
  if (program && !SHELL_WORDS.includes(program) && !findProgram(program, context.childEnvironment))
    context.progress.warn(`the workflow installs Baton by running \`${program}\`, which is no program on this machine`);
  const install = command.replaceAll("\r\n", "\n").replace(/^(?=.)/gm, " ".repeat(10));
  const text = fillTemplate({ name: "github-workflow.yml.txt", text: workflow }, { install }, top);
  return {
    shared: {},
    own: workflowEdits(text),
    next: "To stop a merge when it fails, make `beans` a required status check of the target branch.",
  };
}

export function workflowEdits(text: string): FileEdits {
  return { ".github/workflows/baton.yml": wholeFile(text, ["#", ""]) };
}

const SHELL_WORDS = ["cd", "export", "for", "if", "set"];

/** The setting may also be a sentence for an executor to read, which a runner cannot follow. */
function requireCommand(install: string | undefined): string {
  const hint = `give a shell command that puts \`baton\` on a runner's PATH, as --install or as install in ${CONFIG_PATH}; for example 'npm install -g git+URL#TAG', with the URL of Baton's repository`;
  const refuse = (message: string): BatonError => new BatonError("INVALID_CONFIG", message, { hint });
  if (!install) throw refuse("the workflow has to install Baton, which is in no registry, and nothing says how");
  if (/^(?:[A-Z][a-z]* |https?:)|`/.test(install)) throw refuse(`"${install}" reads as a sentence, not as a command`);
  if (runsWithoutInstalling(install)) throw refuse(`"${install}" runs Baton, and does not put it on PATH`);
  if (install.includes("${{"))
    throw refuse("the install command has an expression, whose value GitHub would run as shell code");
  return install;
}
