import { answerCommand } from "../../answer-command.ts";
import { command } from "../../args/command.ts";

export default command({
  meta: { description: "Deny a request, or take back its grant" },
  details: "The rules for showing that you are the owner are those of `exception grant`.",
  examples: ["baton exception deny 3f2a9c1b7d04 --as dana@example.com"],
  ...answerCommand("relay.deny"),
});
