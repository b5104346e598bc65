import { prebuilt, team } from "../kit/team.ts";

/** A check that fails the tests named in `failing.txt`, one on each line, as TAP. It passes in silence. */
export const TAP = `awk '{ print "not ok " NR " - " $0 } END { if (NR) print "1.." NR; exit NR > 0 }' failing.txt`;

export function planOf({ steps = [{ check: TAP }], ...rest } = {}) {
  const numbered = steps.map((step, index) => ({ id: `s${index + 1}`, title: `Step ${index + 1}`, ...step }));
  return JSON.stringify({ title: "Tidy the parser", ...rest, steps: numbered });
}

/** An agent that has started a run, with `attempt(NAMES)` for an attempt that fails those tests. */
export async function started(plan, files = { "failing.txt": "" }) {
  return withAttempts(
    await prebuilt(["started", plan, files], async () => {
      const crew = await team(files);
      const agent = crew.coordinator;
      agent.write("plan.yml", typeof plan === "string" ? plan : planOf(plan));
      return { ...crew, agent, id: await agent.ok("run", "start", "--plan", "plan.yml", "--as", "codex") };
    }),
  );
}

function withAttempts(story) {
  const { agent, id } = story;
  function attempt(names, ...flags) {
    agent.write("failing.txt", [...names].map((name) => `${name}\n`).join(""));
    return agent.json("run", "attempt", id, "--approach", `Try for ${[...names].join("") || "none"}`, ...flags);
  }
  async function verdicts(...sets) {
    const all = [];
    for (const names of sets) all.push((await attempt(names)).verdict);
    return all;
  }
  return { ...story, attempt, verdicts };
}

export function headings(document) {
  return document.match(/^#+ .*/gm);
}

export const SECTIONS = ["Decision needed", "State of the tree", "What was attempted", "Unresolved risks", "Cost"].map(
  (name) => `## ${name}`,
);
