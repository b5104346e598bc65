import { fetchIfReachable, openLedger } from "#ledger";
import { loadRuns, runSummary } from "#runs";
import { columns, oneLine } from "#system";
import { command } from "../../args/command.ts";
import { runStateText } from "../../text/run-state.ts";

export default command({
  meta: { description: "List the runs, oldest first" },
  args: {},
  examples: ["baton run list"],
  async run(_, context) {
    const ledger = await openLedger(context);
    await fetchIfReachable(ledger);
    return { runs: (await loadRuns(ledger)).map(runSummary) };
  },
  render: ({ runs }) =>
    columns(runs.map((run) => [run.id, run.started_at, runStateText(run), run.title].map(oneLine))).join("\n") ||
    "There is no run. `baton run start --plan FILE` starts one.",
});
