/** The words of an unfinished command line, with quotes taken off. The last is the one being typed, and may be empty. */
export function splitShellWords(line: string): string[] {
  const words = [""];
  let inWord = false;
  const pieces = line.matchAll(/'([^']*)'?|"((?:[^"\\]|\\.)*)"?|\\(.?)|\s+|[^\s'"\\]+/gs);
  for (const [piece, single, double, escaped] of pieces) {
    if (/^\s/.test(piece)) {
      if (inWord) words.push("");
      inWord = false;
    } else {
      words.push(`${words.pop()}${single ?? double?.replace(/\\([$`"\\])/g, "$1") ?? escaped ?? piece}`);
      inWord = true;
    }
  }
  return words;
}
