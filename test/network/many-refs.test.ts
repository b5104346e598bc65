import { describe, expect, test } from "bun:test";
import fc from "fast-check";
import { readTrace } from "../../src/git/remote/listing.ts";
import { restoreRefs, sketchRefs } from "../../src/relay/audit/sketch.ts";
import { assigned, prebuilt, pushFix } from "../kit/team.ts";
import { releases, running } from "../release/releases.ts";

function claimedAmongTags() {
  return prebuilt(["claimed among tags"], async () => {
    const story = await assigned();
    await story.remote.sh(
      `tip=$(git rev-parse main); for n in $(seq 2000); do echo "$tip refs/tags/build-$n"; done >> packed-refs`,
    );
    await story.executor.ok("claim", story.sentence);
    await pushFix(story.executor);
    return story;
  });
}

const kindsAndRefs = (findings) => findings.map(({ kind, ref }) => `${kind} ${ref}`);

describe.concurrent("a claim among 2,000 tags", () => {
  test("adds under 10 KB to the ledger, and the audit still names what moved", async () => {
    const { id, remote, executor, coordinator } = await claimedAmongTags();
    const sizes = await remote.sh(
      "git diff --name-only refs/baton/ledger^! | sed s,^,refs/baton/ledger:, | git cat-file --batch | wc -c",
    );
    expect(Number(sizes)).toBeWithin(5000, 10_000);
    expect(await coordinator.json("audit", id)).toMatchObject({ findings: [], others: [], unchecked: [] });
    await executor.git("push", "-qf", "origin", "HEAD:refs/tags/build-7", "HEAD:refs/heads/stray");
    await remote.git("tag", "-d", "build-8");
    const audit = await coordinator.json("audit", id);
    expect(kindsAndRefs(audit.findings).sort()).toEqual([
      "push-outside-limits refs/heads/stray",
      "push-outside-limits refs/tags/build-7",
      "rewritten-ref refs/tags/build-7",
    ]);
    expect(audit.unchecked).toEqual([expect.stringContaining("1 deleted one")]);
  });

  test("still finds the executor's stray push when hundreds have changed", async () => {
    const { id, remote, executor, coordinator } = await claimedAmongTags();
    await remote.sh(`for n in $(seq 300); do echo "create refs/tags/new-$n main"; done | git update-ref --stdin`);
    await executor.sh("git commit -q --allow-empty -m More; git push -q origin HEAD:refs/heads/stray");
    const audit = await coordinator.json("audit", id);
    expect(kindsAndRefs(audit.findings)).toEqual(["push-outside-limits refs/heads/stray"]);
    expect(audit.unchecked).toEqual([expect.stringContaining("too many have changed")]);
  });
});

for (const { version, binary } of await releases()) {
  test.concurrent.skipIf(!binary)(
    `release ${version} says that it cannot audit sketched refs, and accuses nobody`,
    async () => {
      const { id, coordinator } = await claimedAmongTags();
      const audit = await running(binary, coordinator).json("audit", id);
      expect(audit).toMatchObject({
        findings: [],
        others: [],
        unchecked: [expect.stringContaining("does not have them")],
      });
    },
  );
}

test("a sketch gives back the refs as they were, or nothing", () => {
  const edits = fc.array(fc.tuple(fc.nat(399), fc.constantFrom("move", "delete")), { maxLength: 150 });
  fc.assert(
    fc.property(fc.constantFrom("sha1", "sha256"), edits, (algorithm, changes) => {
      const tip = (text) => new Bun.CryptoHasher(algorithm).update(text).digest("hex");
      const before = Object.fromEntries(Array.from({ length: 300 }, (_, n) => [`refs/tags/é${n}`, tip(`${n % 7}`)]));
      const now = { ...before };
      for (const [n, change] of changes) {
        if (change === "move") now[`refs/tags/é${n}`] = tip(`moved ${n}`);
        else delete now[`refs/tags/é${n}`];
      }
      const restored = restoreRefs(sketchRefs(before), now);
      const kept = Object.entries(before).filter(([ref]) => ref in now);
      if (restored !== undefined || changes.length <= 20)
        expect(restored).toEqual({ refs: Object.fromEntries(kept), deleted: 300 - kept.length });
    }),
    { seed: 1, numRuns: 60 },
  );
});

test("a damaged sketch gives nothing", () => {
  const now = { "refs/heads/main": "a".repeat(40) };
  for (const sketch of ["", "not base64!", Buffer.alloc(4200, 7).toString("base64")])
    expect(restoreRefs(sketch, now)).toBeUndefined();
});

test("a packet trace gives the remote's refs, and leaves git's own messages", () => {
  const [a, b] = ["a".repeat(40), "b".repeat(40)];
  const packets = [
    `fetch< ${a} HEAD symref-target:refs/heads/caf\\37777777703\\37777777651`,
    `fetch< ${a} refs/heads/caf\\303\\251`,
    `fetch< ${b} refs/tags/v1 peeled:${a}`,
    `fetch> want ${b}`,
  ];
  const { listing, rest } = readTrace(`${packets.map((each) => `packet:        ${each}\n`).join("")}fatal: gone\n`);
  expect(listing).toEqual({
    defaultBranch: "café",
    refs: new Map([
      ["HEAD", a],
      ["refs/heads/café", a],
      ["refs/tags/v1", b],
      ["refs/tags/v1^{}", a],
    ]),
  });
  expect(rest).toBe("fatal: gone\n");
  expect(readTrace("fatal: no packets\n").listing).toBeUndefined();
});
