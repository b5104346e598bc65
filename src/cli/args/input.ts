import { isUtf8 } from "node:buffer";
import { BatonError, decodeText } from "#system";

const LIMIT = 8 * 1024 * 1024;

/** The text of a file or of stdin. Reading stops at the limit, since a stream need never end. */
export async function readInput(source: Blob, name: string): Promise<string> {
  const chunks = [];
  let size = 0;
  for await (const chunk of source.stream()) {
    size += chunk.length;
    chunks.push(chunk);
    if (size <= LIMIT) continue;
    throw new BatonError("TOO_LONG", `${name} is over the limit of 8 MiB`, {
      hint: "commit the long text as a file of its own, and refer to that",
    });
  }
  const bytes = Buffer.concat(chunks);
  if (isUtf8(bytes) || ["fffe", "feff"].includes(bytes.toString("hex", 0, 2))) return decodeText(bytes);
  throw new BatonError("INVALID_TEXT", `${name} is not UTF-8, nor UTF-16 with a byte-order mark`, {
    hint: "convert it, for instance with `iconv -f latin1 -t utf-8`",
  });
}
