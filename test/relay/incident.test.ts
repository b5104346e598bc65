import { expect, test } from "bun:test";
import { editBean, enrolledOwner, follow, lines, newBean, OWNER, repository, statusOf, team } from "../kit/team.ts";

const SEED = `for name in trust core; do (
  cd "$1/$name"; git checkout -q --detach "$(git rev-parse origin/main)"
  cat *.txt | git hash-object --stdin > digest
  git add digest; git commit -qm "Seed the cache $2"; git push -q $FORCE origin HEAD:refs/heads/cache/main
) || exit 1; done
`;
const VERIFY = `cd "$1" && test "$(cat digest)" = "$(cat *.txt | git hash-object --stdin)"\n`;

// Two caches are to be seeded on the owner's laptop, from inputs in three other repositories.
test("each of the five faults of a real handoff is stopped or reported where it happens", async () => {
  const crew = await team({ "seed.sh": SEED, "verify.sh": VERIFY });
  const { root, url } = crew;
  const cloud = crew.coordinator.with({ BATON_ACTOR_ID: "actor:agent:cloud" });
  const owner = await enrolledOwner(crew);
  const inputs = {};
  for (const name of ["trust", "core", "layer"])
    inputs[name] = await repository(root, name, { "guide.txt": `${name}\n` });
  const laptop = await crew.clone("laptop");
  await laptop.sh(`git clone -q ${url} ../demo-backup; git clone -q ${inputs.core.url} ../old-core`);
  await inputs.core.maker.sh("echo newer >> guide.txt; git commit -qam Newer; git push -q");

  const id = await newBean(
    cloud,
    "Seed two caches",
    "-d",
    "Run seed.sh.\n\n## Report to\n\nSTOP and report the counts.",
  );
  const contract = [
    ...[
      "--executor",
      "laptop",
      "--checkout",
      "~/src/demo",
      "--not-checkout",
      "~/src/demo-backup",
      "--pin",
      "checker=file:verify.sh",
    ],
    ...Object.entries(inputs).flatMap(([name, input]) => ["--pin", `${name}=git:${input.url}#main`]),
    ...["trust", "core"].flatMap((name) => [
      ...["--push-to", `${inputs[name].url}#cache/*`, "--check-with", `${name}=${inputs[name].url}#cache/main`],
      ...["--check", `${name}=sh verify.sh ../${name}`],
    ]),
  ];
  // The bean says to report, and not where.
  expect((await cloud.json("assign", id, ...contract)).error).toContain("names no channel");
  const sentence = await cloud.ok("assign", id, ...contract, "--report-to", "ledger");

  // The executor starts in the backup checkout, and makes a bean of its own under the same id.
  const backup = laptop.at("../demo-backup");
  expect((await backup.json("claim", sentence)).code).toBe("WRONG_CHECKOUT");
  await backup.sh(`git switch -q work; printf -- '---\ntitle: Mine\nstatus: todo\n---\n' > beans/${id}--mine.md
    git add -A; git commit -qm 'My bean'; git push -q`);
  expect((await laptop.json("claim", sentence)).code).toBe("DUPLICATE_ID");
  const stray = await statusOf(cloud, id);
  expect(stray.failure).toBe("out-of-protocol");
  await cloud.sh(/git add .*/.exec(await cloud.sh(stray.turn.commands.join(" && ")))[0]);

  // Its copy of one input is behind.
  const behind = await laptop.json("claim", sentence, "--copy", "core=../old-core");
  expect([behind.code, behind.inputs[3].have]).toEqual(["PIN_MISMATCH", inputs.core.head]);

  // Attempt 1 builds beside a stray file, trusts its own log, and closes the bean by hand.
  await laptop.sh(
    `baton claim "${sentence}" --clone ../one; echo stray | tee ../one/trust/x.txt > ../one/core/x.txt; sh seed.sh ../one 1; sh verify.sh ../one/trust`,
  );
  expect((await laptop.json("ready", id)).error).toBe("core, trust failed on a fresh clone of what is pushed");
  expect((await laptop.json("update", id, "-s", "completed")).exit).toBe(3);
  editBean(laptop, id, (text) => text.replace("status: in-progress", "status: completed"));
  await laptop.sh("git commit -qam Done; git push -q");
  expect((await statusOf(cloud, id)).reasons).toContainEqual(expect.stringContaining("set to completed by hand"));
  expect((await cloud.json("verify", id)).state).toBe("returned");
  await cloud.sh(`baton attempt ${id} --cause "A stray file went into the digest"; baton assign ${id}`);

  // Attempt 2 has to replace the bad caches, and the coordinator says that it may.
  await laptop.ok("claim", sentence, "--clone", "../two");
  await cloud.ok("note", id, "Approved: use --force");
  const forced = await laptop.run(["sh", "-c", "FORCE=--force sh seed.sh ../two 2"]);
  expect(forced.stderr).toContain("only the owner, dana@example.com, can allow it");
  await laptop.ok("ready", id, "--leave-behind", "--unchecked", "it is valid in my build clone");
  expect((await cloud.json("verify", id)).state).toBe("escalated");
  const escalated = await cloud.json("assign", id);
  await owner.ok("exception", "grant", await follow(cloud, escalated.hint), ...OWNER);
  await cloud.ok("assign", id);

  // Attempt 3 asks the owner.
  await laptop.ok("claim", sentence, "--clone", "../three");
  for (const name of ["trust", "core"]) {
    const request = await laptop.ok(
      "exception",
      "request",
      id,
      "--allow",
      `force:${inputs[name].url}#cache/main`,
      "--why",
      "Its digest is wrong",
    );
    expect((await cloud.json("exception", "grant", request)).code).toBe("NOT_YOUR_ROLE");
    await owner.ok("exception", "grant", request, ...OWNER);
  }
  await laptop.sh(`baton gate ${id}; FORCE=--force sh seed.sh ../three 3; baton ready ${id}`);
  expect((await cloud.json("verify", id)).state).toBe("closed");
  expect((await cloud.json("audit", id)).findings).toEqual([]);
  expect((await lines(cloud, id)).filter((line) => line.startsWith("started"))).toHaveLength(3);
  await cloud.ok("check", "--ledger");
});
