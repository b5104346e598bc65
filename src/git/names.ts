/** Git's rules for a ref name, and never one that could be read as an option or a refspec's `+`. */
export function isRefName(name: string): boolean {
  const forbidden = /^[-+/.]|[./]$|\.\.|\/\/|\/\.|\.lock(\/|$)|@\{|[\p{Cc} ~^:?*[\\]/u;
  return name !== "" && name !== "@" && !forbidden.test(name);
}

export function isObjectId(text: string): boolean {
  return /^(?:[0-9a-f]{40}|[0-9a-f]{64})$/.test(text);
}

/** A path inside a working tree, written as git writes it. */
export function isTreePath(path: string): boolean {
  const parts = path.split("/");
  return !/[\p{Cc}\\]/u.test(path) && parts.every((part) => !["", ".", "..", ".git"].includes(part.toLowerCase()));
}

/** Not an option, and not `helper::address`, which would name a program to run. */
export function isRemoteUrl(url: string): boolean {
  return url !== "" && !/^-|^[\w+.-]+::|\p{Cc}/u.test(url);
}

export function isLocalPath(url: string): boolean {
  return !/^[^/]+:/.test(url) || /^[a-z]:[\\/]/i.test(url);
}

/** One spelling for the ways of writing a repository's address: https, ssh, Azure's forms, with or without `.git`. */
export function plainUrl(url: string): string {
  return url
    .replace(/^file:\/\//, "")
    .replace(/^[a-z+]+:\/\/(?:[^@/]*@)?([^/:]+)(?::(?:22|80|443))?/i, (_, host: string) => host.toLowerCase())
    .replace(/^(?:[^@/]*@)?([^/:]{2,}):(?!\d+\/)\/?/, (_, host: string) => `${host.toLowerCase()}/`)
    .replace(/^ssh\.dev\.azure\.com\/v3\/([^/]+\/[^/]+)\//, "dev.azure.com/$1/_git/")
    .replace(/^vs-ssh\.visualstudio\.com\/v3\/([^/]+\/[^/]+)\//, "dev.azure.com/$1/_git/")
    .replace(/^([^/.]+)\.visualstudio\.com\/(?:DefaultCollection\/)?/, "dev.azure.com/$1/")
    .replace(/^(dev\.azure\.com\/[^/]+)\/_git\/([^/]+)/, "$1/$2/_git/$2")
    .replace(/\.git\/*$/, "")
    .replace(/(?<!\/)\/+$/, "");
}

/** `acme/demo`, from the last two parts of a URL or path. */
export function repositoryName(url: string): string {
  const path = url
    .replace(/^[a-z][\w+.-]*:\/\/[^/]*/i, "")
    .replace(/^[^/]{2,}?:/, "")
    .replace(/\.git[\\/]*$/, "");
  return path.split(/[\\/]/).filter(Boolean).slice(-2).join("/");
}

export function shortId(id: string): string {
  return id.slice(0, 7);
}

/** A bare name is a branch, as in `git push`. */
export function fullRef(ref: string): string {
  return ref.startsWith("refs/") ? ref : `refs/heads/${ref}`;
}

/** A branch's bare name. Any other ref stays as it is. */
export function shortRef(ref: string): string {
  return ref.replace(/^refs\/heads\//, "");
}
