const MAX_SLUG_BYTES = 50;

/** `id--slug.md`, or one of the older forms `id.slug.md`, `id-slug.md` and `id.md`. */
export function splitFileName(baseName: string): { id: string; slug: string } {
  const stem = baseName.endsWith(".md") ? baseName.slice(0, -3) : baseName;
  for (const separator of ["--", ".", "-"]) {
    const at = stem.indexOf(separator);
    if (at > 0) return { id: stem.slice(0, at), slug: stem.slice(at + separator.length) };
  }
  return { id: stem, slug: "" };
}

export function idOfFileName(baseName: string): string {
  const at = baseName.indexOf("--");
  return at > 0 ? baseName.slice(0, at) : splitFileName(baseName).id;
}

/** Whether the name looks like a bean's. `splitFileName` finds an id in any name, even `README.md`. */
export function hasIdInName(baseName: string, prefix: string): boolean {
  return baseName.indexOf("--") > 0 || (prefix !== "" && baseName.startsWith(prefix));
}

/** The slug is never empty, because `t-k3x9.md` would be read back as the id `t`. */
export function beanFileName(id: string, title: string): string {
  return `${id}--${slugify(title, MAX_SLUG_BYTES) || "bean"}.md`;
}

export function slugify(title: string, bytes: number): string {
  const slug = title
    .toLowerCase()
    .replace(/[ _]/g, "-")
    .replace(/[^\p{L}\p{Nd}-]/gu, "")
    .replace(/-+/g, "-")
    .replace(/^-/, "");
  const { read } = new TextEncoder().encodeInto(slug, new Uint8Array(bytes));
  return slug.slice(0, read).replace(/-$/, "");
}

/** Collapses runs of dashes, because `--` ends the id in a file name. */
export function usablePrefix(prefix: string): string {
  return prefix.replace(/-{2,}/g, "-");
}

/** The full ids that `input` may mean: itself, and then itself with the prefix. */
export function candidateIds(input: string, prefix: string): string[] {
  return input.startsWith(prefix) ? [input] : [input, prefix + input];
}

export function withoutPrefix(id: string, prefix: string): string {
  return id.startsWith(prefix) ? id.slice(prefix.length) : id;
}
