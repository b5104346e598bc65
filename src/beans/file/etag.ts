/** FNV-1a 64 as 16 hex digits, computed in 32-bit parts because BigInt would allocate for every byte. */
export function computeEtag(bytes: Uint8Array): string {
  let high = 0xcbf29ce4 | 0;
  let middle = 0x8422;
  let low = 0x2325;
  for (let index = 0; index < bytes.length; index++) {
    low ^= bytes[index] ?? 0;
    // The prime is 2^40 + 0x1b3.
    const lower = Math.imul(low, 0x1b3);
    const upper = (Math.imul(middle, 0x1b3) + (lower >>> 16)) | 0;
    high = (Math.imul(high, 0x1b3) + (middle << 24) + (low << 8) + (upper >>> 16)) | 0;
    middle = upper & 0xffff;
    low = lower & 0xffff;
  }
  return (high >>> 0).toString(16).padStart(8, "0") + (middle * 0x10000 + low).toString(16).padStart(8, "0");
}
