// Stand-ins for three hosted sandboxes. Each follows the rules that its makers document, and nothing more.
import { hook } from "./team.ts";

/** Anything can be fetched, but the sandbox may push only the branch that was generated for it. */
async function claudeWeb({ clone, remote }, { name = "web" } = {}) {
  const branch = `claude/${name}-x7Qp`;
  await hook(
    remote,
    "update",
    `[ -z "$SANDBOX_BRANCH" ] || [ "$1" = "refs/heads/$SANDBOX_BRANCH" ] || { echo "403"; exit 1; }`,
  );
  const place = await clone(name);
  await place.sh(`git switch -qc ${branch}
    git config remote.origin.receivepack 'env SANDBOX_BRANCH=${branch} git receive-pack'`);
  return { place, branch, endTurn: () => place.git("push", "-q", "origin", branch) };
}

/** No remote, and one branch called `work`. The platform commits the diff anew, on `onto` if that is given. */
async function codexCloud({ clone }, { from, name = "cloud", onto = from }) {
  const branch = `codex/${name}`;
  const [place, platform] = [await clone(name, "--single-branch", "--branch", from), await clone(`${name}-platform`)];
  await place.sh("git branch -qM work; git remote remove origin");
  const start = await place.git("rev-parse", "HEAD");
  const endTurn = () =>
    platform.sh(`git fetch -q; git switch -q --detach origin/${onto}
      (cd ${place.directory}; git add -A; git diff --cached --binary ${start}) | git apply --index
      git -c user.name=Platform -c user.email=platform@example.com commit -qm 'Do the task'
      git push -qf origin HEAD:refs/heads/${branch}`);
  return { place, branch, endTurn };
}

/** The agent commits, and cannot push at all. The platform pushes those commits. */
async function copilot({ clone, url }, { name = "agent" } = {}) {
  const branch = `copilot/${name}`;
  const place = await clone(name, "--depth=1");
  await place.sh(`git switch -qc ${branch}; git config remote.origin.receivepack 'echo Permission denied >&2; false'`);
  return { place, branch, endTurn: () => place.git("push", "-q", url, branch) };
}

export const SANDBOXES = { claudeWeb, codexCloud, copilot };
