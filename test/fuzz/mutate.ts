// Seeded random mutations of texts and JSON values.

/** Pieces that mean something to one parser or another. */
const FRAGMENTS = [
  ...[..." \t\n\r`*_-#|:=,.;/\\\"'<>[](){}!&@%$~+?a1A\0\x1b\u00a0\u2028\ud800é"],
  ...["- ", "> ", "1. ", "## ", "## a\n", "- a\n", "- [ ] ", "a: ", "a: b\n", "a\n", "a ", " \n", "\n\n", "\r\n"],
  ...["---\n", "```\n", "`a", "`a` ", "`a`. ", "**", "*a ", "[a](", "![", "[a]: b\n", "<!--", "-->", "<a ", "&#"],
  ...["|-", "| a |\n", "|---|\n", "<<<<<<< a\n", "=======\n", ">>>>>>> b\n", "<!-- baton: ", "<!-- baton: \n"],
  ...["&a ", "*a", "? ", "!!", "__proto__", "constructor", "../", "://", "http://", "started ", "Evidence: "],
  ...["token=", "password ", "curl ", "not ok 1\n", "bean a on branch ", "9".repeat(30), "1e999", "\x1b[", "\x1b]"],
];

const ODD_VALUES = [
  ...[null, true, false, 0, -1, 1.5, 99, 2 ** 53, 1e308, -1e308, [], {}, [[]], [null], [""]],
  ...["", " ", "\n", "-x", "../..", "a\0b", "__proto__", "constructor", "toString", "*", "(", "%", "HEAD", "0s"],
  ...["0000-01-01T00:00:00Z", "9999-12-31T23:59:59Z", "99999999999999d", "0".repeat(40), "f".repeat(64)],
];

/** Returns a seeded generator of whole numbers below its argument. */
export function seeded(seed) {
  let draws = 0;
  return (below) => Bun.hash.xxHash32(`${seed}:${draws++}`) % below;
}

export function pick(draw, items) {
  return items[draw(items.length)];
}

export function mutateText(draw, sample, others) {
  let text = sample;
  for (let changes = 1 + draw(6); changes > 0; changes--) {
    const anywhere = draw(text.length + 1);
    const from = draw(2) ? anywhere : text.lastIndexOf("\n", anywhere) + 1;
    const to = from + draw(pick(draw, [2, 10, 200]));
    const other = pick(draw, others);
    const at = draw(other.length + 1);
    const middle = pick(draw, [
      "",
      pick(draw, FRAGMENTS),
      pick(draw, FRAGMENTS).repeat(draw(80)) + text.slice(from, to),
      text.slice(from, to).repeat(2 + draw(3)),
      other.slice(at, at + draw(200)),
    ]);
    text = text.slice(0, from) + middle + (draw(30) === 0 ? "" : text.slice(to));
  }
  return text;
}

/** A copy with one value, at any depth, changed or removed. */
export function mutateValue(draw, value) {
  const keys = typeof value === "object" && value !== null ? Object.keys(value) : [];
  if (keys.length === 0 || draw(10) === 0) {
    if (typeof value === "string" && draw(3) === 0) return mutateText(draw, value, [value]).toWellFormed();
    if (Array.isArray(value) && draw(2)) return pick(draw, [[], [...value, ...value]]);
    const alike = ODD_VALUES.filter((each) => typeof each === typeof value);
    return pick(draw, alike.length > 0 && draw(4) > 0 ? alike : ODD_VALUES);
  }
  const chosen = pick(draw, keys);
  const entries = Object.entries(value).flatMap(([key, each]) =>
    key !== chosen ? [[key, each]] : draw(8) === 0 ? [] : [[key, mutateValue(draw, each)]],
  );
  return Array.isArray(value) ? entries.map(([, each]) => each) : Object.fromEntries(entries);
}
