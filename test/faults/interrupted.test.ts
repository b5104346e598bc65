// Each writing command is killed, and has its disk filled, and is then run again. By default each command meets one
// fault, chosen by a seed. BATON_FAULTS=all tries every point, and any other value is another seed.
import { describe, expect, test } from "bun:test";
import { ENTRIES } from "../../src/cli/registry.ts";
import { sandbox } from "../kit/sandbox.ts";
import { canFill, canKill, fill, kill, killPoints } from "./faults.ts";
import { STORIES } from "./stories.ts";
import { copy, differences, eventsIn, move, outcomeOf } from "./world.ts";

const SEED = process.env.BATON_FAULTS ?? "1";
const MOST_PAGES = 200;

/** Runs one step of a story whole, and adds to `world.problems` whatever goes wrong when it is cut short. */
async function trial(world, given, plain) {
  const { root, remote, scratch } = world;
  const words = ["--json", ...plain];
  const place = given.with({ BATON_SEED: plain.slice(0, 3).join(), TMPDIR: scratch });
  const acknowledged = await Promise.all([place, remote].map(async (where) => [where, await eventsIn(where)]));
  await copy(place, root, `${scratch}/before`);
  const { result: whole, points } = await killPoints(place, words, scratch);
  expect([0, 5], `${plain.join(" ")}\n${whole.stdout}`).toContain(whole.code);
  const expected = await outcomeOf(world, place);
  move(root, `${scratch}/after`);

  /** Returns whether the fault struck. */
  async function suffer(name, fault) {
    if (SEED === "all") await copy(place, `${scratch}/before`, root);
    else move(`${scratch}/before`, root);
    const cut = await fault();
    const problems = cut.stdout.includes('"INTERNAL"') ? [cut.stdout] : [];
    for (const [where, events] of acknowledged) {
      const [fsck, kept] = [await where.run(["git", "fsck", "--no-dangling"]), await eventsIn(where)];
      if (fsck.code !== 0) problems.push(`fsck: ${fsck.stderr}`);
      problems.push(
        ...[...events].flatMap(([id, type]) =>
          kept.has(id) || (plain[0] === "purge" && id === plain[1]) ? [] : `lost a ${type}`,
        ),
      );
    }
    if (world.invariant && !(await world.invariant())) problems.push("what must always hold does not");
    const check = await place.baton("check", "--ledger", "--offline");
    if (check.code !== 0) problems.push(`check: ${check.stdout}${check.stderr}`);
    const warnings = ({ stderr }) => stderr.split("warning:").length;
    const hasStruck = cut.code !== whole.code || warnings(cut) > warnings(whole);
    const again = hasStruck ? await place.baton(...words) : cut;
    // Where the job turns out to be done already, a rule may say so.
    if (![whole.code, 3].includes(again.code) && !/"NO_REVISION"|no bean at/.test(again.stdout))
      problems.push(`running it again exits ${again.code}: ${again.stdout}`);
    problems.push(...differences(expected, await outcomeOf(world, place)));
    world.tried++;
    if (problems.length > 0)
      world.problems.push(`\`${plain.join(" ")}\`, ${name}: ${problems.join("; ").replace(/\s+/g, " ")}`);
    return hasStruck;
  }
  const killed = (point) => suffer(`killed at ${point.call} ${point.count}`, () => kill(place, words, point, scratch));
  const filled = (pages) => suffer(`with room for ${pages} pages`, () => fill(place, words, pages, scratch));
  const draw = Bun.hash.xxHash32(`${SEED} ${plain[0]} ${world.tried}`);
  if (SEED === "all") {
    for (const point of points) await killed(point);
    for (let pages = 0; canFill && (await filled(pages)); pages++) expect(pages).toBeLessThan(MOST_PAGES);
  } else await (canFill && draw % 4 === 0 ? filled((draw >>> 8) % 12) : killed(points[(draw >>> 8) % points.length]));
  move(`${scratch}/after`, root);
  return JSON.parse(whole.stdout);
}

if (!canKill) console.warn("strace cannot run here, so the tests that kill commands are skipped");
if (!canFill) console.warn("unshare cannot mount a small disk here, so no test fills one");

describe
  .skipIf(!canKill)
  .concurrent("a command that is cut short loses nothing, and running it again does its job once:", () => {
    test.each(Object.keys(STORIES))(
      "%s",
      async (name) => {
        const world = { scratch: sandbox(), tried: 0, problems: [] };
        const step = (place, ...words) => trial(world, place, words);
        step.repeat = process.env.BATON_FAULTS ? step : (place, ...words) => place.ok(...words);
        step.begin = async (making) => Object.assign(world, await making);
        step.always = (invariant) => Object.assign(world, { invariant });
        await STORIES[name](step);
        if (SEED === "all") console.log([`${name}: ${world.tried} faults`, ...world.problems].join("\n"));
        expect(world.problems).toEqual([]);
      },
      SEED === "all" ? 7_200_000 : 600_000,
    );
  });

test("the stories have every command but those that only read, and `work`, which has its own test", () => {
  const readers =
    /^(list|show|roadmap|sentence|status|audit|inputs|gate|log|wait|doctor|event|prime|mcp|completion|version|hooks pre-push|identity whoami|key allowed-signers|form (new|check)|run next|review (history|diff|gate)|.* (list|show))$/;
  const apart = "work";
  const told = Object.values(STORIES)
    .join()
    .replace(/",\s*"/g, " ");
  const untold = ENTRIES.filter(
    ({ name }) => name !== apart && !readers.test(name) && !new RegExp(`step\\([^;]*?"${name}[ "]`).test(told),
  );
  expect(untold.map(({ name }) => name)).toEqual([]);
});
