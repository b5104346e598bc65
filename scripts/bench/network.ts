// The connections that each command of one relay makes.
import { assignNew, cloneOf, commitWork, finding, metered, serve } from "./remote.ts";
import { newRepository, run, type Timing } from "./rig.ts";

export async function network(): Promise<Timing[]> {
  const coordinator = newRepository("connected");
  const executor = cloneOf(serve(coordinator), "connected-executor");
  const timings: Timing[] = [];
  async function count(name: string, top: string, words: string[], most: number): Promise<void> {
    const traffic = await metered(top, words, { latency: "0.3" });
    timings.push(
      finding(name, traffic, `${traffic.connections} connections (at most ${most})`, traffic.connections <= most),
    );
  }
  const { id, sentence } = assignNew(coordinator);
  await count("claim", executor, ["claim", sentence], 2);
  await count("progress", executor, ["progress", id, "Found it"], 2);
  await count("note", coordinator, ["note", id, "Go on"], 2);
  await metered(coordinator, ["status"]);
  await count("status, with nothing new", coordinator, ["status"], 1);
  await metered(executor, ["log", id]);
  commitWork(executor, id);
  run(executor, "git", "push", "-q");
  await count("ready", executor, ["ready", id], 2);
  await count("verify", coordinator, ["verify", id], 2);
  const second = assignNew(coordinator);
  await metered(executor, ["claim", second.sentence]);
  commitWork(executor, second.id);
  await count("ready --push, which also pushes the work", executor, ["ready", second.id, "--push"], 3);
  await count("land", coordinator, ["land", second.id], 3);
  return timings;
}
