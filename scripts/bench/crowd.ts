// Many agents that claim, or post, at the same moment, over connections that take 300 ms to open.
import { cloneOf, finding, metered, serve, type Traffic } from "./remote.ts";
import { BINARY, newRepository, run, type Timing } from "./rig.ts";

const LATENCY = { latency: "0.3" };

const COMMANDS = [
  ["claim"],
  ["progress", "Found it"],
  ["report", "blocked", "No mirror"],
  ["note", "Go on", "--as", "bench@example.com"],
];

async function together(count: number): Promise<Timing[]> {
  const coordinator = newRepository("crowd");
  const url = serve(coordinator);
  const create = (...words: string[]): string => run(coordinator, BINARY, "create", ...words).split(" ")[1] ?? "";
  const epic = create("Epic", "-t", "epic");
  // The first one acts alone, for comparison.
  const ids = Array.from({ length: count + 1 }, (_, number) =>
    create(`Bean ${number}`, "-d", "Add it.", "--parent", epic),
  );
  run(coordinator, BINARY, "assign", epic, "--each", "--into", "main", "--check", "tests=sh suite.sh");
  const agents = ids.map((id, number) => ({ id, top: cloneOf(url, `crowd-${number}`) }));
  const timings = [];
  for (const [command = "", ...text] of COMMANDS) {
    const act = ({ id, top }: { id: string; top: string }): Promise<Traffic> =>
      metered(top, [command, id, ...text], LATENCY);
    const [alone] = await Promise.all(agents.slice(0, 1).map(act));
    const all = await Promise.all(agents.slice(1).map(act));
    const slowest = all.reduce((a, b) => (a.milliseconds > b.milliseconds ? a : b));
    const counts = all.map(({ connections }) => connections);
    const mean = counts.reduce((a, b) => a + b) / count;
    const ratio = slowest.milliseconds / (alone?.milliseconds ?? Number.NaN);
    const name = `${count} x ${command}`;
    timings.push(
      finding(
        name,
        slowest,
        `${mean.toFixed(1)} connections each, and ${Math.max(...counts)} for the worst (at most 4)`,
        Math.max(...counts) <= 4,
      ),
      finding(
        name,
        slowest,
        `the slowest took ${ratio.toFixed(1)} x one alone (at most 3, where the CPU allows)`,
        ratio <= 3,
      ),
    );
  }
  return timings;
}

export async function crowd(): Promise<Timing[]> {
  return [...(await together(24)), ...(await together(100))];
}
