import { cpSync } from "node:fs";
import { join } from "node:path";
import { machine, sandbox } from "../kit/sandbox.ts";
import { prebuilt } from "../kit/team.ts";

/** A fixture as a remote, and its owner's machine with her keys and a fresh clone. */
export function opened(folder) {
  return prebuilt(["opened", folder], async () => {
    const root = sandbox();
    const place = machine(root, "owner");
    cpSync(join(folder, "keys"), join(place.home, ".local/share/baton/keys"), { recursive: true });
    await place.sh(`chmod 600 ~/.local/share/baton/keys/*; git clone -q --mirror ${folder}/remote.bundle ${root}/acme/demo.git
    git -C ${root}/acme/demo.git symbolic-ref HEAD refs/heads/main; git clone -q --branch work ${root}/acme/demo.git .; baton sync`);
    return { root, place, remote: place.at(join(root, "acme/demo.git")) };
  });
}

/** What the reading commands say. Documents for people are left out, since their wording may change. */
export async function readings(
  place,
  { closed, cancelled, offline, plain, run, revision, landed, asking, hosted, racing },
) {
  const commands = [
    ["list"],
    ["show", plain],
    ...[closed, cancelled, offline, landed, asking, hosted, racing].filter(Boolean).map((id) => ["log", id]),
    ...(racing ? [["audit", racing]] : []),
    ["status"],
    ["check", "--ledger"],
    ["identity", "whoami", "--as", "cloud"],
    ["key", "allowed-signers"],
    ["review", "revision", "show", revision, "--include-body"],
    ["run", "show", run],
  ];
  const isProse = (key) => ["document", "line", "next", "does", "reasons", "hint"].includes(key);
  const read = commands.map(async (words) => [
    words.join(" "),
    JSON.parse(
      JSON.stringify(await place.json(...words), (key, value) =>
        isProse(key) || (key === "body" && value.startsWith("# Handoff")) ? undefined : value,
      ),
    ),
  ]);
  return Object.fromEntries(await Promise.all(read));
}
