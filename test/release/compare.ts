// What a release promised and a later version no longer gives. Each comparison returns one line for each loss.

function typeOf(value) {
  if (value === null) return "null";
  return Array.isArray(value) ? "array" : typeof value;
}

/** Every key path with its type. An array's items share one path, since a later version may add items. */
function pathsIn(value, path = "$") {
  const own = `${path} (${typeOf(value)})`;
  if (typeOf(value) === "array") return [own, ...value.flatMap((item) => pathsIn(item, `${path}[]`))];
  if (typeOf(value) !== "object") return [own];
  return [own, ...Object.entries(value).flatMap(([key, each]) => pathsIn(each, `${path}.${key}`))];
}

/** A document less what `lostFromAnswer` does not compare: every value is blank, but for an error's `code`. */
export function shapeOf(document) {
  function blank(value) {
    if (typeOf(value) === "array")
      return [...new Map(value.map(blank).map((item) => [JSON.stringify(item), item])).values()];
    if (typeOf(value) === "object")
      return Object.fromEntries(Object.entries(value).map(([key, each]) => [key, blank(each)]));
    return { string: "", number: 0, boolean: false, null: null }[typeOf(value)];
  }
  return document?.code === undefined ? blank(document) : { ...blank(document), code: document.code };
}

/** An answer is `{ exit, document }`. Of a document's values only an error's `code` is compared, as programs branch on it. */
export function lostFromAnswer(released, current) {
  const lost = [...new Set(pathsIn(released.document)).difference(new Set(pathsIn(current.document)))];
  const [promised, given] = [released.document?.code, current.document?.code];
  return [
    ...(current.exit === released.exit ? [] : [`exits ${current.exit}, not ${released.exit}`]),
    ...(promised === undefined || given === promised ? [] : [`has the code ${given}, not ${promised}`]),
    ...lost.map((path) => `lacks ${path}`),
  ];
}

/** Both are lists of tools as MCP's `tools/list` gives them. */
export function lostFromTools(released, current) {
  return released.flatMap(({ name, inputSchema, annotations }) => {
    const tool = current.find((each) => each.name === name);
    if (tool === undefined) return [`${name} is gone`];
    const writes = annotations?.readOnlyHint && !tool.annotations?.readOnlyHint;
    return [
      ...(writes ? [`${name} is no longer read-only`] : []),
      ...lostFromSchema(inputSchema, tool.inputSchema, name),
    ];
  });
}

const PROSE = ["description", "title", "examples", "$schema"];
const STRUCTURE = ["type", "enum", "required", "properties", "items"];

function lostFromSchema(released, current, path) {
  if (current === undefined) return [`${path} is gone`];
  if (!Bun.deepEquals(current.type, released.type)) return [`${path} is ${current.type}, not ${released.type}`];
  const lost = [];
  if (current.enum && !released.enum) lost.push(`${path} now takes only ${current.enum.join(", ")}`);
  for (const choice of released.enum ?? [])
    if (current.enum && !current.enum.includes(choice)) lost.push(`${path} no longer takes ${choice}`);
  for (const key of current.required ?? [])
    if (!released.required?.includes(key)) lost.push(`${path}.${key} is now required`);
  // Any other keyword, such as `pattern` or `maxItems`, may refuse what the release took.
  for (const [keyword, value] of Object.entries(current))
    if (![...PROSE, ...STRUCTURE].includes(keyword) && !Bun.deepEquals(value, released[keyword]))
      lost.push(`${path} has a new ${keyword}`);
  for (const [key, schema] of Object.entries(released.properties ?? {}))
    lost.push(...lostFromSchema(schema, current.properties?.[key], `${path}.${key}`));
  if (released.items) lost.push(...lostFromSchema(released.items, current.items ?? released.items, `${path}[]`));
  return lost;
}

/**
 * `command` is a release's, from `commandsOf`, and `accepts(words)` says whether the current parser takes a command line.
 * The parser is asked, and not the help, whose layout may change. Many arguments share a line, to start few processes.
 */
export async function lostFromCommand({ name, aliases, flags, operands }, accepts) {
  const required = [...flags, ...operands].filter((argument) => argument.required);
  function line(uses, spelling = name) {
    const all = [
      ...uses,
      ...required.filter((each) => !uses.some((use) => use.argument === each)).map((each) => usesOf(each)[0]),
    ];
    const given = (argument) => all.find((use) => use.argument === argument);
    const last = operands.findLastIndex(given);
    const placed = operands.slice(0, last + 1).map((operand) => given(operand) ?? usesOf(operand)[0]);
    const flagged = all.filter(({ argument }) => flags.includes(argument));
    return [...spelling.split(" "), ...[...placed, ...flagged].flatMap(({ words }) => words)];
  }
  const refused = async (words) => ((await accepts(words)) ? [] : [`refuses: baton ${words.join(" ")}`]);

  const bare = await refused(line([]));
  if (bare.length > 0) return bare;
  const lost = [];
  const uses = [...flags, ...operands].map(usesOf);
  const rounds = Array.from({ length: Math.max(0, ...uses.map(({ length }) => length)) }, (_, index) =>
    uses.flatMap((each) => each[index] ?? []),
  );
  for (const round of rounds) {
    // Some flags exclude each other, so a refusal counts only if it is also met by one argument alone.
    if (!(await accepts(line(round)))) for (const use of round) lost.push(...(await refused(line([use]))));
  }
  for (const alias of aliases) lost.push(...(await refused(line([], alias))));
  return lost;

  /** Each way to give an argument: with each of its values, twice if it repeats, and by its short name. */
  function usesOf(argument) {
    const { flag, short, values, repeats } = argument;
    const spelt = (value) => (flag === undefined ? value : `--${flag}=${value}`);
    const ways = values ? values.map((value) => Array(repeats ? 2 : 1).fill(spelt(value))) : [[`--${flag}`]];
    if (repeats && argument.required) ways.unshift([spelt(values[0])]);
    if (short) ways.push([`-${short}`, ...(values?.slice(0, 1) ?? [])]);
    return ways.map((words) => ({ argument, words }));
  }
}

/** A parser that takes `-s` does not show which flag it stands for. Any layout of help has the two side by side. */
export function lostShortFlags({ name, flags }, help) {
  return flags
    .filter(
      ({ flag, short }) =>
        short && !new RegExp(`(?<![\\w-])(-${short}\\W+--${flag}|--${flag}\\W+-${short})(?![\\w-])`).test(help),
    )
    .map(({ flag, short }) => `-${short} of ${name} no longer stands for --${flag}`);
}
