import type { Environment } from "../context.ts";

/** The variables that Baton reads, sets or keeps from its children. */
const OWN_NAME =
  /^(?:PATH|PWD|HOME|USERPROFILE|TMPDIR|TE?MP|TERM|NO_COLOR|(?:BATON|SHORE|BEANS|GIT|GCM|GH|GITHUB|GITEA|XDG)_.*)$/i;

/**
 * Windows ignores the case of a variable's name, and calls PATH `Path`. A copy of the environment does not ignore it, so
 * there the names that Baton knows are put in upper case. The others stay, since `sh` does tell the cases apart.
 */
export function readEnvironment(variables: Environment, platform = process.platform): Environment {
  if (platform !== "win32") return variables;
  return Object.fromEntries(
    Object.entries(variables).map(([name, value]) => [OWN_NAME.test(name) ? name.toUpperCase() : name, value]),
  );
}
