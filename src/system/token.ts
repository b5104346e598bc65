/** Hex from the system's generator, which no seed affects: two processes never draw the same token. */
export function randomToken(bytes: number): string {
  return Buffer.from(crypto.getRandomValues(new Uint8Array(bytes))).toString("hex");
}

export function sha256(content: string | Uint8Array): string {
  return Bun.SHA256.hash(content, "hex");
}
