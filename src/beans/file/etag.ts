/** FNV-1a 64 as 16 hex digits, computed in 32-bit halves because BigInt would allocate for every byte. */
export function computeEtag(bytes: Uint8Array): string {
  let high = 0xcbf29ce4 | 0;
  let low = 0x84222325 | 0;
  for (let index = 0; index < bytes.length; index++) {
    low ^= bytes[index] ?? 0;
    // The prime is 2^40 + 0x1b3.
    const carry = (((low >>> 0) * 0x1b3) / 2 ** 32) | 0;
    high = (Math.imul(high, 0x1b3) + (low << 8) + carry) | 0;
    low = Math.imul(low, 0x1b3);
  }
  return (high >>> 0).toString(16).padStart(8, "0") + (low >>> 0).toString(16).padStart(8, "0");
}
