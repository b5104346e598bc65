/** The words of an unfinished command line, with quotes taken off. The last is the one being typed, and may be empty. */
export function splitShellWords(line: string): string[] {
  const words = [""];
  let begun = false;
  for (const [piece, single, double, escaped] of line.matchAll(
    /'([^']*)'?|"((?:[^"\\]|\\.)*)"?|\\(.?)|\s+|[^\s'"\\]+/gs,
  )) {
    if (/^\s/.test(piece)) {
      if (begun) words.push("");
      begun = false;
    } else {
      words.push(`${words.pop()}${single ?? double?.replace(/\\([$`"\\])/g, "$1") ?? escaped ?? piece}`);
      begun = true;
    }
  }
  return words;
}
