import { expect, test } from "bun:test";
import { seeds, testsAll } from "../kit/depth.ts";
import { newBean, OWNER, teamWithOwner } from "../kit/team.ts";

const STEPS = testsAll ? 50 : 33;

/** What would move the relay on, so that a random walk gets somewhere. */
function natural({ state, requests, mayForce }) {
  if (requests.size > 0) return ["grant", "grant", "force"];
  if (state === "claimed") return mayForce ? ["force", "ready"] : ["request", "request", "force", "ready"];
  return { assigned: ["claim"], "ready-to-close": ["verify"], returned: ["assign"] }[state] ?? ["retry", "assign"];
}

test.concurrent.each(seeds(1, 4, 5))("random commands by all four roles break no promise (seed %i)", async (seed) => {
  let draws = 0;
  const pick = (choices) => choices[Bun.hash.xxHash32(`${seed}:${draws++}`) % choices.length];
  const crew = await teamWithOwner();
  const { owner } = crew;
  const executors = [await crew.clone("one"), await crew.clone("two")];
  const places = {
    coordinator: crew.coordinator.with({ BATON_ACTOR_ID: "actor:agent:cloud" }),
    verifier: (await crew.clone("verifier")).with({ BATON_ACTOR_ID: "actor:agent:ci" }),
    owner: owner.with({ BATON_ACTOR_ID: "actor:git-email:dana@example.com" }),
  };
  const everyone = [...Object.values(places), ...executors];
  // What the commands that succeeded amount to, kept apart from Baton's own account.
  const model = {};
  const seen = new Set();

  async function begin() {
    await crew.coordinator.git("pull", "-q");
    const id = await newBean(crew.coordinator);
    await places.coordinator.ok(
      "assign",
      id,
      "--verifier",
      "ci",
      "--check",
      'tests=test -z "$FAIL"',
      "--push-to",
      "work",
      "--push-to",
      "side",
    );
    model.id = id;
    endAttempt("assigned");
  }

  function endAttempt(state) {
    Object.assign(model, { state, holder: undefined, requests: new Map(), mayForce: false });
  }

  async function ask(place, allow) {
    const { request } = await place.json("exception", "request", model.id, "--allow", allow, "--why", `Step ${draws}`);
    if (request) model.requests.set(request, allow);
  }

  const commands = {
    async claim(place) {
      const { success, already } = await place.json("claim", model.id);
      if (!success || already) return;
      expect(model.holder).toBeUndefined();
      Object.assign(model, { state: "claimed", holder: place });
    },
    async ready(place) {
      if (!(await place.json("ready", model.id)).success) return;
      expect(place).toBe(model.holder);
      model.state = "ready-to-close";
    },
    async verify(place) {
      const FAIL = pick(["", "1"]);
      const { exit, state } = await place.with({ FAIL }).json("verify", model.id);
      if (exit !== 0 && exit !== 5) return;
      expect([place, state === "closed"]).toEqual([places.verifier, FAIL === ""]);
      endAttempt(state);
    },
    async force(place) {
      const commit = await place.git("commit-tree", "-m", `Step ${draws}`, "HEAD^{tree}");
      if (!(await place.json("push", model.id, `+${commit}:refs/heads/side`)).success) return;
      expect([place, model.mayForce]).toEqual([model.holder, true]);
      seen.add("forced");
    },
    request: (place) => ask(place, pick(["force:side", "force:side", "force:work", "cancel"])),
    retry: (place) => ask(place, "retry"),
    async grant(place) {
      const [request = "0", allow] = [...model.requests][0] ?? [];
      if (!(await place.json("exception", "grant", request, ...OWNER)).success) return;
      expect(place).toBe(places.owner);
      model.requests.delete(request);
      model.mayForce ||= allow === "force:side";
    },
    async assign(place) {
      if (!(await place.json("assign", model.id)).success) return;
      expect(model.holder).toBeUndefined();
      endAttempt("assigned");
    },
    release: async (place) =>
      (await place.json("release", model.id, "--why", "No time")).success && endAttempt("assigned"),
    cancel: async (place) => (await place.json("cancel", model.id)).success && endAttempt("cancelled"),
    note: (place) => place.baton("note", model.id, "Approved"),
    close: (place) => place.baton("update", model.id, "-s", "completed"),
  };

  await begin();
  for (let step = 0; step < STEPS; step++) {
    if (model.state === "closed") await begin();
    const name = pick([pick(natural(model)), pick(natural(model)), pick(Object.keys(commands))]);
    const proper = {
      verify: places.verifier,
      grant: places.owner,
      assign: places.coordinator,
      cancel: places.coordinator,
    }[name];
    const fitting = proper ?? model.holder ?? pick(executors);
    await commands[name](pick([fitting, fitting, fitting, pick(everyone)]));
    const bean = await crew.published(model.id);
    expect(bean.match(/Claimed by/g)?.length ?? 0).toBe(model.holder || model.state === "closed" ? 1 : 0);
    expect(bean.includes("status: completed")).toBe(model.state === "closed");
    seen.add(model.state);
  }
  expect((await (await crew.clone("reader")).json("log", model.id)).state).toBe(model.state);
  expect([...seen]).toEqual(expect.arrayContaining(["forced", "closed"]));
});
