// What a released version stored must open whole in this one.
import { describe, expect, test } from "bun:test";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { eventsIn } from "../faults/world.ts";
import { PROJECT } from "../kit/sandbox.ts";
import { opened, readings } from "./opened.ts";

const FIXTURES = readdirSync(join(PROJECT, "test/fixtures"));
const folderOf = (name) => join(PROJECT, "test/fixtures", name);

describe.concurrent.each(FIXTURES)("the fixture %s", (name) => {
  const { ids, readings: expected } = JSON.parse(readFileSync(join(folderOf(name), "expected.json"), "utf8"));

  test("reads as it did, though an answer may have gained keys", async () => {
    const { place } = await opened(folderOf(name));
    expect(await readings(place, ids)).toMatchObject(expected);
    expect((await place.json("form", "list", "--bean", ids.plain)).forms).toHaveLength(1);
  });

  test("can be worked on: its bundle is delivered, its key signs, and its snapshots come back", async () => {
    const { place } = await opened(folderOf(name));
    await place.sh(
      `baton bundle apply ${folderOf(name)}/offline.bundle; baton sync; baton note ${ids.offline} Seen; baton verify ${ids.offline} --as cloud`,
    );
    const { state, events } = await place.json("log", ids.offline);
    expect([state, events.find(({ type }) => type === "relay.note").verification]).toEqual(["closed", "valid"]);
    await place.sh(`baton review checkout ${ids.revision} ../rebuilt; baton run restore ${ids.run}`);
    expect([place.read("../rebuilt/notes.txt"), place.read("one.txt")]).toEqual(["half\n", "one\n"]);
  });
});

test("between them, the fixtures have every type of event that the source names", async () => {
  const stored = await Promise.all(
    FIXTURES.map(async (name) => [...(await eventsIn((await opened(folderOf(name))).remote)).values()]),
  );
  const source = [...new Bun.Glob("src/**/*.ts").scanSync(PROJECT)]
    .map((path) => readFileSync(join(PROJECT, path), "utf8"))
    .join("\n");
  const named = source.match(/(?<=")(?:relay|handoff|form|review|run)\.(?!md"|sync")[a-z]+(?=")/g);
  expect([...new Set(stored.flat())].sort()).toEqual([...new Set(named)].sort());
});
