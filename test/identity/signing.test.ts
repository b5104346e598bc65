import { describe, expect, test } from "bun:test";
import { existsSync, readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { decodeDid } from "../../src/identity/did.ts";
import { verifySigner } from "../../src/identity/sshsig.ts";
import { machine } from "../kit/sandbox.ts";
import { assigned, claimed, newBean, team } from "../kit/team.ts";
import { ledgerFiles, overwrite, signatureOf } from "../ledger/tree.ts";

const SEED = "9d61b19deffd5a60ba844af492ec2cc44449c5697b326919703bac031cae7f60";
const DID = "did:key:z6MktwupdmLXVVqTzCw4i46r4uGyosGXRnR3XjN4Zq7oMMsw";
const SIGNERS = ".baton/allowed-signers.json";

function keyFolder(place) {
  return join(place.home, ".local/share/baton/keys");
}

async function verifications(place, id) {
  return (await place.json("log", id)).events.map(({ verification }) => verification);
}

/** An event and its one signature, as the ledger holds them. */
async function stored(place, event) {
  const paths = (await ledgerFiles(place)).filter((path) => path.includes(event));
  const [json, signature] = [".json", ".sig"].map((ending) => paths.find((path) => path.endsWith(ending)));
  const read = async (path) => (await place.run(["git", "show", `refs/baton/ledger:${path}`])).stdout;
  return { json, message: await read(json), signature: await read(signature) };
}

describe.concurrent("keys", () => {
  test("an agent's first writes, from three clones at once, make one private key that OpenSSH can check", async () => {
    const { executor, remote, url, id } = await assigned();
    await executor.sh(`git clone -q ${url} ../b; git clone -q ${url} ../c`);
    const runs = await Promise.all(
      [".", "../b", "../c"].map((folder) => executor.at(folder).baton("report", id, "blocked", folder, "--json")),
    );
    expect(runs.map(({ code }) => code)).toEqual([0, 0, 0]);

    const keys = readdirSync(keyFolder(executor)).map((name) => join(keyFolder(executor), name));
    expect(keys.map((path) => statSync(path).mode & 0o777)).toEqual([0o600]);
    const { did } = JSON.parse(executor.read(keys[0]));
    expect(runs.map(({ stderr }) => stderr).join("")).toBe(
      "Made a signing key for executor. It needs no enrolment here.\n",
    );
    const events = await Promise.all(runs.map(({ stdout }) => stored(remote, JSON.parse(stdout).event)));
    expect(events.map(({ message, signature }) => verifySigner(Buffer.from(message), signature))).toEqual([
      did,
      did,
      did,
    ]);

    const [{ message, signature }] = events;
    const publicKey = Buffer.concat([Buffer.from("\0\0\0\x0bssh-ed25519\0\0\0\x20"), decodeDid(did)]);
    executor.write("allowed", `actor:agent:executor ssh-ed25519 ${publicKey.toString("base64")}\n`);
    executor.write("event.sig", signature);
    const verify = "ssh-keygen -Y verify -f allowed -I actor:agent:executor -n baton -s event.sig".split(" ");
    expect((await executor.run(verify, message)).code).toBe(0);
    expect((await executor.run(verify, message.replace("blocked", "blocker"))).code).toBe(255);
  });

  test("`key init` keeps its key under BATON_HOME, and never replaces it", async () => {
    const dana = machine().with({ BATON_HOME: "elsewhere" });
    const first = await dana.json("key", "init", "--as", "laptop");
    expect(first.created).toBe(true);
    expect(first.path).toStartWith(dana.path("elsewhere/keys/"));
    expect(await dana.json("key", "init", "--as", "laptop")).toEqual({ ...first, created: false });
  });

  test("with signing off, or a key that cannot be used, the line is recorded unsigned", async () => {
    const { executor, id } = await assigned();
    const report = (variables) =>
      executor.with(variables).baton("report", id, "blocked", "No mirror", "--as", "laptop");
    expect(await report({ BATON_SIGNING: "off" })).toMatchObject({ code: 0, stderr: "" });
    expect(await report({ SHORE_SIGNING: "off" })).toMatchObject({ code: 0, stderr: "" });
    const { stderr } = await report({ BATON_SIGNING_KEY: "not-a-seed" });
    expect(stderr).toContain("recorded unsigned: BATON_SIGNING_KEY is not");
    expect(stderr).not.toContain("not-a-seed");
    expect(existsSync(keyFolder(executor))).toBe(false);

    executor.write((await executor.json("key", "init", "--as", "laptop")).path, "{");
    expect((await report({})).stderr).toContain("recorded unsigned: cannot read");
    expect(await verifications(executor, id)).toEqual(Array(5).fill("unsigned"));
  });

  test("BATON_SIGNING_KEY signs, and is not in the environment of a check", async () => {
    const { executor, id } = await claimed(["--check", 'seen=env > "$HOME/environment"']);
    await executor.with({ BATON_SIGNING_KEY: SEED, OTHER: "passed on" }).ok("ready", id);
    expect(executor.read("../../environment")).toContain("OTHER=passed on");
    expect(executor.read("../../environment")).not.toContain(SEED);
    const { message, signature } = await stored(executor, (await executor.json("log", id)).events.at(-1).id);
    expect(verifySigner(Buffer.from(message), signature)).toBe(DID);
  });
});

describe.concurrent("trust", () => {
  test("a key is valid once its enrolment is on the remote's trust branch, and only for its own actor", async () => {
    const { coordinator, executor, id } = await assigned();
    const { did, path } = await coordinator.json("key", "init");
    await coordinator.ok("note", id, "Signed by a person");
    await executor
      .with({ BATON_SIGNING_KEY: JSON.parse(coordinator.read(path)).seed })
      .ok("report", id, "blocked", "x");
    const before = ["unsigned", "untrusted_key", "untrusted_key"];

    await coordinator.sh("baton key enroll; git commit -qm Enrol; git push -q origin work");
    expect(JSON.parse(coordinator.read(SIGNERS)).allowedSigners).toEqual({ "actor:git-email:dana@example.com": [did] });
    expect(await verifications(coordinator, id)).toEqual(before);
    await coordinator.sh("git switch -q main; baton key enroll; git commit -qm Enrol");
    expect(await verifications(coordinator, id)).toEqual(before);
    expect(await coordinator.ok("log", id)).not.toMatch(/unsigned|untrusted_key/);
    await coordinator.git("push", "-q", "origin", "main");
    expect(await verifications(executor, id)).toEqual(["unsigned", "valid", "untrusted_key"]);
    expect(await coordinator.ok("log", id)).toMatch(/unsigned.*valid.*untrusted_key/s);
    const { bean } = await coordinator.json("create", "Another", "-d", "More.");
    const { stderr } = await coordinator.baton(
      "assign",
      bean.id,
      "--into",
      "main",
      "--check",
      "t=true",
      "--owner",
      "erin@example.com",
    );
    expect(stderr).toMatch(/erin@example.com, has no enrolled key.*`baton key init`/);
  });

  test("a signature that the remote lost is restored, and a damaged one beside it harms nothing", async () => {
    const { coordinator, remote, clone } = await team({
      [SIGNERS]: JSON.stringify({ allowedSigners: { cloud: [DID] } }),
    });
    const id = await newBean(coordinator);
    const cloud = coordinator.with({ BATON_SIGNING_KEY: SEED, BATON_ACTOR_ID: "actor:agent:cloud" });
    await cloud.ok("assign", id, "--check", "tests=true");
    const { json, signature } = await stored(remote, (await cloud.json("note", id, "Mind the cache")).event);
    const stem = json.replace(/\.json$/, "");
    await overwrite(remote, { [signatureOf(stem, signature)]: null, [signatureOf(stem, "torn")]: "torn" });

    const newcomer = await clone();
    expect(await verifications(newcomer, id)).toEqual(["valid", "invalid"]);
    await coordinator.ok("sync");
    expect(await verifications(newcomer, id)).toEqual(["valid", "valid"]);
  });

  test.each([
    ["a did that is cut short", ["--signer", DID.slice(0, -1), "--actor", "laptop"], undefined, "INVALID_KEY"],
    ["an actor that has no key", [], undefined, "NO_KEY"],
    ["to overwrite a file that it cannot read", ["--signer", DID, "--actor", "laptop"], "{", "INVALID_TRUST_FILE"],
  ])("`key enroll` refuses %s", async (_, flags, content, code) => {
    const dana = machine();
    await dana.git("init", "-q");
    if (content) dana.write(SIGNERS, content);
    expect((await dana.json("key", "enroll", ...flags)).code).toBe(code);
    expect(existsSync(dana.path(SIGNERS)) ? dana.read(SIGNERS) : undefined).toBe(content);
  });
});
