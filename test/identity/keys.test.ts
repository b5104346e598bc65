import { describe, expect, test } from "bun:test";
import { assigned, CHECK, enrolledOwner, follow, hook, newBean, team, teamWithOwner } from "../kit/team.ts";
import { eventFile, ledgerFiles, overwrite, signatureOf } from "../ledger/tree.ts";

describe.concurrent("keys and trust", () => {
  test("plain ssh-keygen accepts an event, and rejects one with a changed byte", async () => {
    const story = await assigned();
    const owner = await enrolledOwner(story);
    const { event } = await owner.json("note", story.id, "Keep the rows");
    const sceptic = story.executor;
    const verify = "ssh-keygen -Y verify -f signers -I actor:git-email:dana@example.com -n baton -s signature";
    await sceptic.sh(`baton key allowed-signers > signers; baton event ${event.slice(0, 8)} --signature > signature
      baton event ${event} --message > message; ${verify} < message`);
    expect((await sceptic.run(["sh", "-c", `sed s/rows/rowz/ message | ${verify}`])).code).toBe(255);
    expect(new Bun.CryptoHasher("sha256").update(sceptic.read("message")).digest("hex")).toBe(event);
  });

  test("list, show and whoami tell an enrolled key from one that is only made, or revoked", async () => {
    const { owner } = await teamWithOwner();
    const first = await owner.ok("key", "show", "--did");
    expect(await owner.json("identity", "whoami")).toMatchObject({ did: first, enrolled: true, trust_branch: "main" });
    const { did, replaced } = await owner.json("key", "init", "--replace");
    expect(owner.read(replaced)).toContain(first);
    await follow(owner, await owner.ok("key", "revoke", first));
    expect((await owner.json("key", "list")).keys).toMatchObject([
      { did, enrolled: false, revoked: false, custody: "file" },
      { did: first, enrolled: false, revoked: true, custody: null },
    ]);
    expect(await owner.ok("key", "allowed-signers")).toBe("");
    expect((await owner.json("key", "enroll", "--signer", first, "--actor", "x")).code).toBe("KEY_REVOKED");
    expect((await owner.with({ BATON_SIGNING_KEY: "00".repeat(32) }).json("key", "show")).did).toEndWith("X3mDooWp");
  });

  test("enrolling from a branch with older trust files keeps the keys that were added since", async () => {
    const crew = await teamWithOwner();
    await crew.coordinator.ok("key", "init", "--as", "cloud");
    await follow(crew.coordinator, await crew.coordinator.ok("key", "enroll", "--as", "cloud"));
    expect((await crew.coordinator.ok("key", "allowed-signers")).split("\n")).toHaveLength(2);
  });

  test("use-ssh takes only an Ed25519 key", async () => {
    const { coordinator } = await team();
    await coordinator.sh("ssh-keygen -q -t ecdsa -N '' -f ~/other; ssh-keygen -q -t ed25519 -N '' -f ~/key");
    expect((await coordinator.json("key", "use-ssh", "~/other.pub")).code).toBe("INVALID_KEY");
    await coordinator.ok("key", "use-ssh", "~/key.pub");
    expect(coordinator.read("../../key.pub")).toStartWith(await coordinator.ok("key", "show", "--pubkey"));
    const id = await newBean(coordinator);
    await coordinator.ok("assign", id, "--check", CHECK);
    expect((await coordinator.json("log", id)).events[0].verification).toBe("untrusted_key");
  });

  test("a delegation names an agent's principal for its window, and so the default owner", async () => {
    const { coordinator } = await team();
    const delegate = ["identity", "delegate", "cloud", "--principal"];
    expect((await coordinator.json(...delegate, "laptop")).exit).toBe(2);
    await follow(
      coordinator,
      await coordinator.ok(...delegate, "sam@example.com", "--from", "2026-01-01", "--until", "2026-06-01"),
    );
    const id = await newBean(coordinator);
    const { contract } = await coordinator.json("assign", id, "--as", "cloud", "--check", CHECK);
    await coordinator.with({ BATON_NOW: "2026-06-01" }).ok("note", id, "Later", "--as", "cloud");
    const { events } = await coordinator.json("log", id);
    const sam = "actor:git-email:sam@example.com";
    expect([contract.owner, ...events.map(({ principal }) => principal)]).toEqual([sam, sam, null]);
  });

  test("a role that must sign is refused until its key is enrolled", async () => {
    const { executor, coordinator, id } = await assigned(["--check", CHECK, "--require-signed", "executor"]);
    const { stdout, stderr } = await executor.baton("claim", id, "--json");
    expect(JSON.parse(stdout).code).toBe("NOT_SIGNED");
    const did = await executor.ok("key", "show", "executor", "--did");
    expect(stderr).toContain(`must enrol it for this bean, with: baton key enroll --signer ${did} --actor executor\n`);
    await follow(coordinator, await coordinator.ok("key", "enroll", "--signer", did, "--actor", "executor"));
    await executor.ok("claim", id);
  });

  test("check --ledger finds a wrong id, a bad signature and a missing parent", async () => {
    const { coordinator } = await assigned();
    expect(await coordinator.json("check", "--ledger")).toMatchObject({ success: true, events: 1 });
    const [path] = await ledgerFiles(coordinator);
    const [spoilt] = Object.keys(eventFile({ nonce: "1" }));
    await overwrite(coordinator, {
      [spoilt]: "{}",
      [signatureOf(path.replace(".json", ""), "junk")]: "junk",
      ...eventFile({ parents: ["0".repeat(64)] }),
    });
    const found = await coordinator.json("check", "--ledger");
    expect([found.exit, found.ledger_issues.map(({ kind }) => kind).sort()]).toEqual([
      1,
      ["bad-signature", "damaged", "missing-parent"],
    ]);
  });
});

test("a key is enrolled on a protected trust branch through a branch of its own", async () => {
  const { coordinator, remote } = await team();
  await hook(remote, "update", '[ "$1" != refs/heads/main ]');
  await coordinator.ok("key", "init");
  await coordinator.sh((await coordinator.json("key", "enroll")).next_if_protected);
  expect(await coordinator.git("status", "--porcelain", "--branch")).toBe("## work...origin/work");
  await remote.sh("git update-ref refs/heads/main $(git for-each-ref --format='%(objectname)' 'refs/heads/trust-*')");
  expect((await coordinator.json("key", "enroll")).next).toBe(null);
});
