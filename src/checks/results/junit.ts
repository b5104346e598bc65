import { parseXml, XmlElement } from "@rgrove/parse-xml";
import { messageOf, type Parsed, stripControls } from "#system";
import { type FailureBlock, findFailureBlocks } from "./failure-blocks.ts";
import { ParsedOutput, plainLines, stablePath, testName, withAncestors } from "./parsed-output.ts";
import { FILTERED_OUT } from "./runners/node-totals.ts";
import { tally } from "./tests.ts";

interface Suite {
  name: string;
  parent: Suite | undefined;
}

// Runners copy a test's colours into its message, though XML allows no such character.
const CONTROL_REFERENCE = /&#(?:x0*1?[\da-f]|0*[12]?\d|0*3[01]);/gi;
// What Bun, Mocha, Gradle and gotestsum call a failure that is in no test.
const HOOK =
  /^(?:\(unnamed\)|initializationError|executionError|classMethod|TestMain)?$|"(?:before|after) (?:all|each)" hook/;

export function looksLikeXml(text: string): boolean {
  return /^\s*<(?:\?xml|!DOCTYPE|!--|testsuite)/.test(text);
}

/** The parser reads no DTD, so it neither fetches nor expands an entity. */
export function readJunit(text: string): Parsed<ParsedOutput> {
  const xml = stripControls(text).trimStart().replace(CONTROL_REFERENCE, " ");
  let root: XmlElement | null;
  try {
    root = parseXml(xml, { ignoreUndefinedEntities: true }).root;
  } catch (error) {
    return { problem: `is not well-formed XML: ${messageOf(error).split("\n", 1)[0]}` };
  }
  if (root?.name !== "testsuites" && root?.name !== "testsuite") return { problem: "is XML, but not JUnit's" };
  const parsed = new ParsedOutput("junit");
  const queue: { element: XmlElement; parent?: Suite }[] = [{ element: root }];
  for (const { element, parent } of queue) {
    if (element.name === "testcase") readCase(parsed, element, parent);
    else if (element.name === "testsuite" || element.name === "testsuites") {
      const suite = element.name === "testsuite" ? { name: testName(element.attributes.name), parent } : parent;
      for (const child of childrenOf(element)) queue.push({ element: child, parent: suite });
    }
  }
  parsed.totals = tally(parsed.tests);
  parsed.endRun(0, parsed.pending.length > 0);
  return { value: parsed };
}

/** The failures in a results file, which may also be TAP or saved output. */
export function failureBlocksInFile(text: string): FailureBlock[] {
  return looksLikeXml(text) ? (readJunit(text).value?.blocks ?? []) : findFailureBlocks(plainLines(text));
}

function childrenOf(element: XmlElement): XmlElement[] {
  return element.children.filter((child) => child instanceof XmlElement);
}

function readCase(parsed: ParsedOutput, test: XmlElement, suite: Suite | undefined): void {
  const children = childrenOf(test);
  const failure = children.find((child) => child.name === "failure" || child.name === "error");
  const skipped = children.find((child) => child.name === "skipped");
  const { name = "", classname = "" } = test.attributes;
  const suites = withAncestors(suite).map((outer) => outer.name);
  // Nested suites repeat the class name. Node always names the class "test", and pytest names its one suite "pytest".
  const classIsRedundant =
    suites.length > 1 || suites.includes(classname) || classname === name || classname === "test";
  const scope = [...suites.filter((outer) => outer !== "pytest"), classIsRedundant ? "" : classname].map(stablePath);
  const isFile = /\.[cm]?[jt]sx?$/.test(name) && (classname === name || /^\/\S+$/.test(name));
  const fullName = testName(...scope, name || "(unnamed)");
  if (skipped !== undefined || failure === undefined) {
    if (skipped?.attributes.message === FILTERED_OUT) return;
    parsed.addTest(skipped ? "skipped" : "passed", isFile ? name : fullName);
    return;
  }
  parsed.pending.push(isFile ? testName(stablePath(name)) : fullName);
  const { message = "" } = failure.attributes;
  parsed.blocks.push({
    title: fullName,
    lines: plainLines(failure.text.includes(message) ? failure.text : `${message}\n${failure.text}`),
  });
  if (message === "collection failure") {
    parsed.addError("build", plainLines(failure.text).at(-1)?.replace(/^E +/, ""));
  } else if (isFile && classname === name) {
    parsed.addError("build", plainLines(failure.text)[0]);
  } else if (message.startsWith("failed on teardown")) {
    // If the test failed too, pytest has just written it as a case of its own.
    if (parsed.tests.at(-1)?.name !== fullName) parsed.addTest("passed", fullName);
  } else if (!isFile && !HOOK.test(name)) parsed.addTest("failed", fullName);
}
