import type { Environment } from "#system";
import type { Repository } from "../repository.ts";

/** The git settings for reaching remotes. A temporary clone needs those that are local to this repository too. */
const ACCESS_SETTINGS = /^(?:http\.|credential\.|url\.|core\.sshcommand$|ssh\.)/;

/** The variables that let git in another repository reach remotes as it does in this one. `also` adds keys. */
export function accessEnvironment(repository: Repository, also?: (key: string) => boolean): Environment {
  const settings = repository.gitConfig.filter(
    ({ scope, key }) => (scope === "local" && ACCESS_SETTINGS.test(key)) || also?.(key),
  );
  const first = Number(repository.context.childEnvironment.GIT_CONFIG_COUNT ?? 0);
  const environment: Record<string, string> = { GIT_CONFIG_COUNT: String(first + settings.length) };
  for (const [index, { key, value }] of settings.entries()) {
    environment[`GIT_CONFIG_KEY_${first + index}`] = key;
    environment[`GIT_CONFIG_VALUE_${first + index}`] = value;
  }
  return environment;
}
