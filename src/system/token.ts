/** Random hex that `BATON_SEED` does not affect, so two processes never get the same token. */
export function randomToken(bytes: number): string {
  return Buffer.from(crypto.getRandomValues(new Uint8Array(bytes))).toString("hex");
}

export function sha256(content: string | Uint8Array): string {
  return Bun.SHA256.hash(content, "hex");
}
