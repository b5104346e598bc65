import { BatonError, type Context, type ForgeSettings, findProgram, runProgram } from "#system";
import { parseBase } from "./thread.ts";

/** A token, and the one forge that it was given for. */
export interface ForgeAccess {
  kind: "github" | "gitea";
  base: string;
  api: string;
  token: string;
  /** Where the token came from, as a hint names it. */
  source: string;
}

const GITHUB = "https://github.com";
/** GitHub Enterprise Cloud with data residency. */
const TENANT = /^https:\/\/[^./]+\.ghe\.com$/;
/** For a subdomain of one of these, `gh auth token` prints the parent domain's token. */
const SUBDOMAIN = /\.(?:github\.com|github\.localhost|[^./]+\.ghe\.com)$/;
/** If one of these is set, `gh auth token` prints it for any host, so they are hidden from gh. */
const TOKEN_VARIABLE = /^(?:GH|GITHUB)_(?:ENTERPRISE_)?TOKEN$/i;
const GH_TIMEOUT = 10_000;

/** The tokens in the environment, each bound to the one host that the environment names for it, in order of priority. */
export function configuredAccess(settings: ForgeSettings): ForgeAccess[] {
  const server = parseBase(settings.githubServer ?? "");
  const host = parseBase(`https://${settings.githubHost ?? ""}`);
  const gitea = parseBase(settings.giteaUrl ?? "");
  const given: ForgeAccess[] = [];
  function addGitHub(base: string | undefined, token: string | undefined, source: string): void {
    if (base === undefined || token === undefined) return;
    const api = (base === server ? parseBase(settings.githubApi ?? "") : undefined) ?? githubApi(base);
    // The runners of Gitea and Forgejo set GitHub's variables.
    given.push({ kind: api.endsWith("/api/v1") ? "gitea" : "github", base, api, token, source });
  }
  if (gitea !== undefined && settings.giteaToken !== undefined) {
    const token = settings.giteaToken;
    given.push({ kind: "gitea", base: gitea, api: `${gitea}/api/v1`, token, source: "GITEA_TOKEN" });
  }
  const enterprise = [host, server].find((base) => base !== undefined && !isCloud(base));
  addGitHub(enterprise, settings.enterpriseToken, "GH_ENTERPRISE_TOKEN");
  // If GITHUB_SERVER_URL is set but invalid, there is no fallback: the token was not meant for github.com.
  const cloud = host !== undefined && TENANT.test(host) ? host : GITHUB;
  addGitHub(settings.githubServer === undefined ? cloud : server, settings.githubToken, "GH_TOKEN or GITHUB_TOKEN");
  return given;
}

export async function findAccess(context: Context, base: string): Promise<ForgeAccess | undefined> {
  const given = configuredAccess(context.settings.forges).find((access) => access.base === base);
  return given ?? accessFromGh(context, base);
}

export function noTokenError(base: string): BatonError {
  const { host, origin, protocol } = new URL(base);
  const gitea = `for Gitea or Forgejo, set GITEA_URL=${base} and GITEA_TOKEN`;
  const login = `run \`gh auth login --hostname ${host}\``;
  let hint = `if you trust that host: ${gitea}`;
  if (base === GITHUB) hint = `set GH_TOKEN or GITHUB_TOKEN, or ${login}`;
  else if (TENANT.test(base)) hint = `if you trust that host, set GH_HOST=${host} and GH_TOKEN, or ${login}`;
  else if (base === origin && protocol === "https:") {
    hint += `; for GitHub Enterprise Server, set GH_HOST=${host} and GH_ENTERPRISE_TOKEN, or ${login}`;
  }
  const message = `this machine has no token that was given for ${base}`;
  return new BatonError("NO_TOKEN", message, { kind: "unreachable", hint });
}

function isCloud(base: string): boolean {
  return base === GITHUB || TENANT.test(base);
}

function githubApi(base: string): string {
  return isCloud(base) ? base.replace("://", "://api.") : `${base}/api/v3`;
}

/** The token that `gh auth login` stored for exactly this host. */
async function accessFromGh(context: Context, base: string): Promise<ForgeAccess | undefined> {
  const { host } = new URL(base);
  if (base !== `https://${host}` || SUBDOMAIN.test(host)) return undefined;
  const gh = findProgram("gh", context.childEnvironment);
  if (gh === undefined) return undefined;
  const variables = Object.entries(context.childEnvironment).filter(([name]) => !TOKEN_VARIABLE.test(name));
  const { exitCode, stdout } = await runProgram([gh, "auth", "token", "--hostname", host], {
    directory: context.directory,
    environment: Object.fromEntries(variables),
    timeout: GH_TIMEOUT,
  });
  const token = stdout.toString().trim();
  if (exitCode !== 0 || token === "") return undefined;
  return { kind: "github", base, api: githubApi(base), token, source: `\`gh auth login --hostname ${host}\`` };
}
