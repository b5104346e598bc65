import { expect, test } from "bun:test";
import fc from "fast-check";
import { seeds, testsAll } from "../kit/depth.ts";
import { claimed, lines } from "../kit/team.ts";

const CLONES = 4;
const DAY = 86_400_000;
const clone = fc.nat(CLONES - 1);
const step = fc.oneof(
  {
    weight: 5,
    arbitrary: fc.record({ act: fc.constant("write"), clone, reach: fc.constantFrom("online", "offline", "cut off") }),
  },
  { weight: 1, arbitrary: fc.record({ act: fc.constant("sync"), clone }) },
  { weight: 2, arbitrary: fc.record({ act: fc.constant("bundle"), clone, to: clone }) },
  { weight: 1, arbitrary: fc.record({ act: fc.constant("apply an old bundle"), clone, which: fc.nat() }) },
);

test.concurrent.each(seeds(1, 2, 3))(
  "clones that write apart, with clocks days apart, reach one state (seed %d)",
  async (seed) => {
    const { root, id, url, executor, ...story } = await claimed();
    const others = await Promise.all(Array.from({ length: CLONES - 1 }, (_, index) => story.clone(`other-${index}`)));
    const places = [executor, ...others].map((place, index) =>
      place.with({
        BATON_NOW: new Date(Date.parse(place.env.BATON_NOW) + (-1) ** index * index * 3 * DAY).toISOString(),
      }),
    );
    const [written, bundles] = [[], []];
    for (const { act, clone, reach, to, which } of fc.sample(step, { seed, numRuns: 18 })) {
      const place = places[clone];
      if (act === "write") {
        const [kind, text] = [clone === 0 ? "progress" : "note", `line ${written.length}`];
        written.push(`${kind} ${text}`);
        const cut = { GIT_CONFIG_COUNT: "1", GIT_CONFIG_KEY_0: "url./nowhere.insteadOf", GIT_CONFIG_VALUE_0: url };
        const away = place.with({ online: {}, offline: { BATON_OFFLINE: "1" }, "cut off": cut }[reach]);
        expect((await away.baton(kind, id, text)).code).toBe(reach === "cut off" ? 4 : 0);
      } else if (act === "sync") await place.ok("sync");
      else if (act === "bundle") {
        bundles.push(`${root}/${bundles.length}.bundle`);
        await place.ok("bundle", "create", bundles.at(-1), "--offline");
        await places[to].ok("bundle", "apply", bundles.at(-1));
      } else if (bundles.length > 0) await place.ok("bundle", "apply", bundles[which % bundles.length]);
    }
    await Promise.all(places.map((place) => place.ok("sync")));
    const logs = await Promise.all(places.map(async (place) => (await place.json("log", id)).events));
    for (const log of logs) expect(log).toEqual(logs[0]);
    expect(
      logs[0]
        .slice(2)
        .map(({ line }) => line.slice(id.length + 2))
        .sort(),
    ).toEqual(written.sort());
    expect((await executor.json("check", "--ledger")).exit).toBe(0);
  },
);

const CROWD = testsAll ? 32 : 8;

test(`${CROWD} clones that report at once all get through`, async () => {
  const { id, clone, coordinator } = await claimed();
  const places = await Promise.all(Array.from({ length: CROWD }, (_, index) => clone(`clone-${index}`)));
  await Promise.all(places.map((place, index) => place.ok("note", id, `from ${index}`)));
  expect((await lines(coordinator, id)).slice(2).sort()).toEqual(places.map((_, index) => `note from ${index}`).sort());
});
