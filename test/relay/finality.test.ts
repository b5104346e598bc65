import { describe, expect, test } from "bun:test";
import { sha256 } from "../../src/system/token.ts";
import { seeds, testsAll } from "../kit/depth.ts";
import { assigned, claimed, OWNER, pushFix, readied } from "../kit/team.ts";
import { FICKLE, failedOnce } from "./stories.ts";

const offline = (place) => place.with({ BATON_OFFLINE: "1" });

/** A second machine of the coordinator's, which knows the relay as it is now. */
async function laptopOf(story, name = "laptop") {
  const laptop = await story.clone(name);
  await laptop.ok("log", story.id);
  return laptop;
}

/** The ids of the events that the remote accepted, read from its branch without Baton. */
async function publishedIds(remote) {
  const messages = await remote.git("log", "--format=%B", "work");
  return [...messages.matchAll(/^Baton-Event: (\S+)/gm)].map(([, event]) => sha256(Buffer.from(event, "base64")));
}

describe.concurrent("a line that was written without seeing a decision", () => {
  test("is shown as late after a verdict, its writer is told, and the bean stays closed", async () => {
    const story = await readied();
    const { id, coordinator } = story;
    const laptop = await laptopOf(story);
    await offline(laptop).ok("note", id, "One more check", "--check", "more=false");
    await coordinator.ok("verify", id);
    expect((await laptop.baton("sync")).stderr).toMatch(/One more check.*changes nothing; it is late: .* the verdict/);
    const { state, events } = await coordinator.json("log", id);
    expect(state).toBe("closed");
    expect(events.slice(-2)).toMatchObject([
      { type: "relay.verify", late: false, disregarded: null },
      { type: "relay.note", late: true, disregarded: expect.stringContaining("late") },
    ]);
  });

  test("still amends the contract if it missed only the evidence, so the verifier runs its check", async () => {
    const story = await claimed();
    const { id, coordinator, executor } = story;
    const laptop = await laptopOf(story);
    await offline(laptop).ok("note", id, "One more check", "--check", "more=false");
    await pushFix(executor);
    await executor.ok("ready", id);
    expect((await laptop.baton("sync")).stderr).not.toContain("late");
    expect(await coordinator.json("verify", id)).toMatchObject({ code: "CHECK_FAILED", state: "returned" });
  });
});

test.concurrent.each(seeds(1, 2))(
  "whatever clones write offline and online, and however they sync, every published event counts (seed %i)",
  async (seed) => {
    let draws = 0;
    const pick = (choices) => choices[Bun.hash.xxHash32(`${seed}:${draws++}`) % choices.length];
    // The two attempts after a first failure pass through every state.
    const story = await (testsAll ? assigned(FICKLE) : failedOnce());
    const { id, coordinator, executor, remote } = story;
    const laptops = [await laptopOf(story, "laptop"), await laptopOf(story, "tablet")];
    const everyone = [coordinator, executor, ...laptops];
    let request = "0000";

    // Each amendment adds a check that passes, so that the same item keeps failing.
    const amend = (place) => place.baton("note", id, `Step ${draws}`, "--check", `extra${draws++}=true`);
    const deny = (place) => place.baton("exception", "deny", request, ...OWNER);
    const nextStep = {
      async assigned() {
        if (pick([true, false])) return executor.baton("claim", id);
        await executor.ok("log", id);
        await offline(executor).baton("claim", id);
        await executor.baton("sync");
        // The first sync shows any note that came meanwhile, and the second delivers.
        await executor.baton("sync");
      },
      claimed: () => executor.baton("ready", id),
      "ready-to-close": (failures) => coordinator.with({ FAIL: failures < 2 ? "1" : "" }).baton("verify", id),
      returned: () => coordinator.ok("assign", id),
      async escalated() {
        ({ request } = await coordinator.json("exception", "request", id, "--allow", "retry", "--why", `${draws}`));
        await coordinator.ok("exception", "grant", request, ...OWNER);
        await laptops[0].ok("log", id);
        await deny(offline(laptops[0]));
        await coordinator.ok("assign", id);
      },
    };

    async function expectPublishedToCount(place) {
      const log = await place.json("log", id);
      const counted = log.events.flatMap((event) => (event.disregarded === null ? event.id : []));
      expect(counted).toEqual(expect.arrayContaining(await publishedIds(remote)));
      return log;
    }

    for (let step = 0; ; step++) {
      const { state, events } = await expectPublishedToCount(coordinator);
      if (state === "closed") break;
      expect(step).toBeLessThan(60);
      const [first, second] = pick([laptops, laptops.toReversed()]);
      if (state === "ready-to-close") {
        await first.ok("log", id);
        await amend(offline(first));
      }
      const meanwhile = pick([() => amend(offline(second)), () => deny(offline(second)), () => amend(second)]);
      const failures = events.filter(({ type }) => type === "relay.verify").length;
      await Promise.all([nextStep[state](failures), state !== "escalated" && meanwhile()]);
      if (pick([true, false])) await pick(laptops).ok("sync");
    }

    for (const place of everyone.map((each) => [pick([1, 2, 3, 4]), each]).sort(([a], [b]) => a - b))
      await place[1].ok("sync");
    const logs = await Promise.all(everyone.map(expectPublishedToCount));
    for (const { state, events } of logs)
      expect({ state, events }).toEqual({ state: "closed", events: logs[0].events });
    const late = logs[0].events.filter((event) => event.late).map(({ type }) => type);
    expect(late).toEqual(expect.arrayContaining(["relay.note", "relay.deny"]));
  },
);
