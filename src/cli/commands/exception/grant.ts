import { answerCommand } from "../../answer-command.ts";
import { command } from "../../args/command.ts";

export default command({
  meta: { description: "Grant exactly what was requested, until the attempt ends" },
  details:
    "Lifting a limit needs your enrolled key. Say who you are with --as, or confirm at a terminal; in the repository that holds the claim, only a terminal or a key in ssh-agent will do.",
  examples: ["baton exception grant 3f2a9c1b7d04 --as dana@example.com"],
  ...answerCommand("relay.grant"),
});
