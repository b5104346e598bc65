// The completion libraries that fit citty hand the line and the candidates to `eval` or `compgen -W`, which would run
// a command substitution in a bean's file name. These scripts only ever treat both as data.

import { oneLine } from "#system";
import bash from "../../../templates/completion/baton.bash" with { type: "text" };
import fish from "../../../templates/completion/baton.fish" with { type: "text" };
import zsh from "../../../templates/completion/baton.zsh" with { type: "text" };
import { command, operand, option } from "../args/command.ts";
import { oneOf, text } from "../args/values.ts";
import { candidatesFor } from "../completion/candidates.ts";

const SCRIPTS = { bash, zsh, fish };

export default command({
  meta: { description: "Print the script that completes commands, flags and ids in a shell" },
  args: {
    shell: operand("bash, zsh or fish", oneOf(["bash", "zsh", "fish"])),
    line: option("What the script calls: print the candidates for this unfinished line", { value: "LINE", read: text }),
  },
  examples: ['eval "$(baton completion bash)"', "baton completion fish > ~/.config/fish/completions/baton.fish"],
  run: async ({ shell, line }, context) =>
    line === undefined ? { script: SCRIPTS[shell] } : { completion: await candidatesFor(line, context) },
  render({ script, completion }) {
    if (completion === undefined) return script ?? "";
    if (completion === "files") return ":files";
    return completion.map(({ value, description }) => `${value}\t${oneLine(description)}`).join("\n");
  },
});
