// The board in Chromium, as an owner, a coordinator and a reviewer use it.
import { afterAll, beforeAll, describe, expect, test } from "bun:test";
import { background, scriptedAgent } from "../kit/agent.ts";
import { launch, open } from "../kit/browser.ts";
import { assignInto, project } from "../kit/landing.ts";
import { lacks } from "../kit/programs.ts";
import { machine, NOW } from "../kit/sandbox.ts";
import { newBean } from "../kit/team.ts";
import { busyProject, SECRET, serving } from "./story.ts";

const MARKUP = ` </script><script>window.ran=1</script><img src=x onerror=window.ran=1><!-- [go](javascript:window.ran=1) ![p](https://example.com/p.png)`;
const CLIPBOARD = { permissions: ["clipboard-read", "clipboard-write"] };

async function written(place, ...flags) {
  return `file://${await place.ok("board", "--out", "../board.html", ...flags)}`;
}

function openAll(page) {
  return page.evaluate(async () => {
    for (const summary of document.querySelectorAll(".card:not([open]) > summary")) {
      summary.click();
      await new Promise((resolve) => setTimeout(resolve));
    }
  });
}

const texts = (scope, selector) => scope.locator(selector).allTextContents();
const kinds = (page) => texts(page, ".need h3 > .badge:first-child");
const needOf = (page, kind) => page.locator(".need", { has: page.locator(`h3 > .badge:text-is("${kind}")`) });
const focused = (page) => page.evaluate(() => document.activeElement.ariaLabel ?? document.activeElement.textContent);

/** What the first Copy button of a need puts on the clipboard. */
async function copied(need) {
  await need.getByRole("button").first().click();
  await need.getByText("Copied").waitFor();
  return need.page().evaluate(() => navigator.clipboard.readText());
}

describe.skipIf(lacks("chromium"))("in Chromium, the board", () => {
  // `story` is only read. A test that changes the project takes a copy of its own.
  let [browser, story, file, authorsFile] = [];
  beforeAll(async () => {
    [browser, story] = await Promise.all([launch(), busyProject(MARKUP)]);
    [file, authorsFile] = await Promise.all([written(story.owner), written(story.codex)]);
  });
  afterAll(() => browser?.close());

  test("puts what needs a person first, and then relays by state, with signatures, notes and a plot", async () => {
    await using tab = await open(browser, file, { timezoneId: "Asia/Tokyo" });
    const { page } = tab;
    const { closed, asking } = story.ids;
    expect(await texts(page, "h2")).toEqual(["Needs a person", "Relays", "Reviews", "Runs", "Beans"]);
    expect((await kinds(page)).join(", ")).toBe(
      "exception request, stopped run, operative question, overdue, escalated, stopped, waits to land",
    );
    expect((await texts(page, ".group")).join(", ")).toBe(
      "escalated 1, waiting to land 1, claimed 2, assigned 1, closed 1",
    );
    expect(await needOf(page, "overdue").innerText()).toContain("at 4 Mar 2026, 15:06");
    await openAll(page);
    const card = page.locator(`#relay-${closed}`);
    for (const text of ["Seen on staging", "grep -q exclusive", "Verdict: passed", "The offset was inclusive"])
      expect(await card.innerText()).toContain(text);
    expect((await texts(card, ".timeline .badge")).join()).toBe("✓ signed,key not enrolled,key not enrolled,✓ signed");
    expect(await texts(page, `#relay-${asking} .timeline .markdown :is(strong, a.id)`)).toEqual(["sorted", closed]);
    expect(await page.locator(".plot svg").getAttribute("aria-label")).toBe("Failing tests by attempt: 0, 9, 11, 9");
    // These are the numbers that `run decide --option` takes.
    expect(await page.locator("#runs ol", { hasText: "six callers" }).evaluate((list) => list.start)).toBe(1);
  });

  test("shows markup as text, has no dead link, and asks for nothing but itself", async () => {
    await using tab = await open(browser, authorsFile);
    const { page, requests, errors } = tab;
    await openAll(page);
    const places = [
      ".need",
      "#beans .title",
      "#beans .markdown",
      ".task",
      ".timeline",
      ".line",
      ".note",
      "#runs .body",
    ];
    for (const place of places)
      expect((await texts(page, place)).join(), place).toContain("<script>window.ran=1</script>");
    expect(await page.locator("#board :is(script, img, iframe)").count()).toBe(0);
    const outward = await page
      .locator("a")
      .evaluateAll((all) =>
        all.map((a) => a.getAttribute("href")).filter((to) => !document.getElementById(to.slice(1))),
      );
    expect(outward).toContain("https://example.com/r/7");
    expect(outward.filter((to) => !to.startsWith("https://"))).toEqual([]);
    expect(await page.evaluate(() => window.ran)).toBeUndefined();
    expect({ requests: requests.length, errors }).toEqual({ requests: 1, errors: [] });
  });

  test("links a bean to its parent, children and blockers, and draws an epic", async () => {
    await using tab = await open(browser, `${file}#bean-demo-s3`);
    const { page } = tab;
    expect(await texts(page, "#bean-demo-s3 .links :is(dt, a)")).toEqual(
      "Parent,demo-e1,Blocked by,demo-s2,demo-s1,Blocks,demo-s4".split(","),
    );
    expect(await texts(page, "#bean-demo-s3 summary .badge")).toEqual(["blocked"]);
    await page.locator("#bean-demo-s3").getByRole("link", { name: "demo-e1" }).click();
    const epic = page.locator("#bean-demo-e1[open]");
    expect(await epic.locator(".progress").innerText()).toContain("1 of 4 done");
    expect((await texts(epic, ".links a")).sort().join()).toBe("demo-s1,demo-s2,demo-s3,demo-s4,demo-s5");
    expect(await epic.locator(".markdown").innerText()).toBe("Shoppers & staff search by café name.");
    const box = (id) => epic.locator(`.graph a[href="#bean-demo-${id}"]`);
    const lefts = await Promise.all(["s2", "s3", "s4", "e1"].map(async (id) => (await box(id).boundingBox()).x));
    expect(lefts).toEqual([...new Set(lefts)].sort((a, b) => a - b));
    expect(await epic.locator(".graph path.blocks").count()).toBe(4);

    // A link leads to its bean although the search hides it.
    await page.getByLabel("Search beans").fill("shoppers");
    await page.getByText("1 found").waitFor();
    await box("s2").click();
    await page.locator("#bean-demo-s2 summary:focus").waitFor();
    expect(await texts(page, "#bean-demo-s2 .markdown a")).toEqual(["demo-s1"]);
  });

  test("finds the beans that `list` finds", async () => {
    await using tab = await open(browser, file);
    const { page } = tab;
    async function expectSameAs(...flags) {
      const listed = (await story.owner.ok("list", "-q", ...flags)).split("\n");
      await page.getByText(`${listed.length} found`, { exact: true }).waitFor();
      expect((await texts(page, "#beans summary .id")).sort()).toEqual(listed.sort());
    }
    const query = 'title:results OR "the query" -rank';
    await page.getByLabel("Search beans").fill(query);
    await expectSameAs("-S", query);
    await page.getByLabel("Search beans").fill("");
    await page.getByLabel("Ready to start").check();
    await expectSameAs("--ready");
    await page.getByLabel("Filter by tag").selectOption("docs");
    await expectSameAs("--ready", "--tag", "docs");
  });

  test("screens source as source, and marks what it hides", async () => {
    await using tab = await open(browser, authorsFile);
    const { page } = tab;
    await page.locator("#reviews summary").click();
    const lexer = page.locator(".file", { hasText: "src/lexer.js" });
    await lexer.waitFor();
    expect(await texts(lexer, ".line:is(.added, .removed) code")).toEqual([
      "-let token = stream.peek();",
      "+let token = stream.pop();",
      expect.stringMatching(/startsWith\("-+BEGIN PRIVATE KEY-+"\);$/),
      '+const fixture = "[redacted]";',
      "+export default token;",
    ]);
    expect(await texts(lexer, ":is(.badge, mark)")).toEqual(["hidden: GitHub token", "[redacted]"]);
    expect(await page.content()).not.toContain(SECRET);
    expect(await needOf(page, "operative question").innerText()).toContain("Old links with ?token= stop working.");
  });

  test("leads a review with its gate, threads its notes, and tells asserted from measured", async () => {
    const { owner, laptop, codex, question } = await busyProject(MARKUP);
    await owner.sh(`baton review input-request respond ${question} --outcome approved; baton sync`);
    await laptop.sh(`baton review input-request respond ${question} --outcome rejected; baton sync`);
    await using tab = await open(browser, await written(codex));
    const { page } = tab;
    const need = needOf(page, "operative question");
    expect(await need.innerText()).toMatch(/answered approved.*the answers disagree/s);
    // Only those who answered can settle it.
    expect(await need.getByRole("button").count()).toBe(0);
    await need.getByRole("link").click();
    const card = page.locator("#reviews .card[open]");
    expect(await card.locator(".body > :first-child").innerText()).toMatch(
      /^It cannot land:\s+no other actor has accepted it.*has answers that disagree/s,
    );
    expect(await texts(card, ":scope > summary .badge")).toEqual(["cannot land"]);
    expect((await texts(card, ".body > .note > .note > b")).sort()).toEqual(["approved", "rejected"]);
    const observation = card.locator(".line.added + .note");
    expect(await texts(observation, ":scope > .markdown code")).toEqual(["size"]);
    expect((await texts(observation, ":scope > .note > :is(b, .aside)")).sort()).toEqual([
      "So are the exports",
      "accepted",
      "call about this observation only",
      "observation",
    ]);
    const [asserted, measured] = ["browser", "unit"].map((name) => card.locator(".checks > li", { hasText: name }));
    expect(await asserted.innerText()).toMatch(/^said: passed.*asserted by codex.*Tried page 2/s);
    expect(await measured.innerText()).toMatch(/^passed.*measured by codex/);
    const colourOf = (check) => check.locator(".badge").evaluate((badge) => getComputedStyle(badge).color);
    expect(await colourOf(asserted)).not.toBe(await colourOf(measured));
  });

  test("shows an owner on main a relay's task, proof and diff", async () => {
    await using tab = await open(browser, file);
    const { page } = tab;
    const need = needOf(page, "waits to land");
    expect(await texts(need, "h3 .badge, .copy code")).toEqual([
      "waits to land",
      "proven",
      `baton land ${story.ids.landing}`,
    ]);
    await need.getByRole("link").click();
    const card = page.locator(`#relay-${story.ids.landing}[open]`);
    expect(await card.locator(".task").innerText()).toStartWith("Add Export the orders");
    expect(await card.locator(".proof").innerText()).toMatch(/proven 1 test fails without the work.*\nexport$/s);
    expect(await texts(card, ".file h4 code, .line.added code")).toEqual([
      "export.txt",
      "+export",
      "test/export",
      "+test -f export.txt",
    ]);
    await card.getByRole("link", { name: story.ids.landing }).click();
    await page.locator(`#bean-${story.ids.landing}[open]`).waitFor();
  });

  test("offers the owner only her own commands, which work as copied and end their needs", async () => {
    const { owner, cloud, ids, run, revision } = await busyProject(MARKUP);
    using server = await serving(owner);
    await using tab = await open(browser, server.url, CLIPBOARD);
    const { page, requests } = tab;
    expect((await texts(page, ".copy code")).filter((text) => /--as (?!dana@)/.test(text))).toEqual([]);
    expect(await needOf(page, "overdue").getByRole("button").count()).toBe(0);

    const blocked = needOf(page, "stopped");
    expect(await blocked.getByRole("button").isDisabled()).toBe(true);
    expect(await blocked.locator(".copy code").textContent()).toBe(`baton note ${ids.blocked}`);
    const note = `--help isn't it: try ~/fonts, "$HOME" \\ \`touch ran\`; $(touch ran)!`;
    await blocked.getByLabel("What to do now").fill(note);
    await needOf(page, "escalated").getByLabel("What will be different").fill("-n is passed");
    await needOf(page, "stopped run").getByLabel("A note for the agent").fill("Keep it for now");
    const offered = [];
    // The answer comes last, so that no other command can deliver it.
    const order = ["exception request", "stopped run", "escalated", "stopped", "waits to land", "operative question"];
    for (const kind of order) offered.push(await copied(needOf(page, kind)));
    await owner.sh(offered.join("\n"));

    await page.waitForFunction(() => document.querySelectorAll(".need").length === 2);
    expect(await kinds(page)).toEqual(["exception request", "overdue"]);
    expect(await needOf(page, "exception request").innerText()).toContain("-n is passed");
    expect(await texts(page, `#run-${run} summary .badge`)).toEqual([expect.stringContaining("decided")]);
    expect((await cloud.json("log", ids.blocked)).events.at(-1)).toMatchObject({
      actor: expect.stringContaining("dana@example.com"),
      line: `${ids.blocked}: note ${note}`,
    });
    const answers = ["review", "input-request", "list", "--status", "all", "--revision", revision];
    expect(await cloud.ok(...answers)).toContain('"outcome":"approved"');
    expect(requests.filter((url) => !url.startsWith(server.url))).toEqual([]);
  });

  test("says that an answer is not delivered, until it is", async () => {
    const { owner, question } = await busyProject(MARKUP);
    await owner.ok("review", "input-request", "respond", question, "--outcome", "approved", "--offline");
    await using before = await open(browser, await written(owner, "--offline"), CLIPBOARD);
    const need = needOf(before.page, "not delivered");
    expect(await need.innerText()).toContain("dana@example.com answered approved to: May saved links");
    await owner.sh(await copied(need));
    await using after = await open(browser, await written(owner, "--offline"));
    expect((await kinds(after.page)).filter((kind) => /delivered|question/.test(kind))).toEqual([]);
  });

  test("keeps open cards, scroll, focus and typing while a relay changes state", async () => {
    const { owner, laptop, ids } = await busyProject(MARKUP);
    using server = await serving(owner, "--every", "1s");
    await using tab = await open(browser, `${server.url}#relay-${ids.overdue}`);
    const { page } = tab;
    const card = page.locator(`#relay-${ids.overdue}[open]`);
    await card.locator("summary:focus").waitFor();
    await page.getByLabel("What to do now").fill("Half typed");
    await card.getByRole("link", { name: "report" }).focus();
    await card.evaluate((element) => scrollBy(0, element.getBoundingClientRect().top + 40));
    await laptop.ok("claim", ids.overdue);
    await newBean(owner, "Written while the page is open");
    await card.locator("summary").getByText("held by laptop").waitFor();
    await page.getByText("Written while the page is open").waitFor();
    expect((await card.boundingBox()).y).toBeCloseTo(-40, -0.5);
    expect([await focused(page), await page.getByLabel("What to do now").inputValue()]).toEqual([
      "report",
      "Half typed",
    ]);

    // Nor does the card that the address names pull the page back to itself.
    await page.evaluate(() => scrollTo(0, 0));
    await laptop.ok("release", ids.overdue, "--why", "No access");
    await card.locator(".timeline").getByText("No access").waitFor();
    expect(await page.evaluate(() => scrollY)).toBe(0);
  });

  test("always shows the age of its data, and what `work` is doing", async () => {
    const { coordinator: lead } = await project();
    await lead.ok("sync");
    using server = await serving(lead);
    await using tab = await open(browser, server.url, { viewport: { width: 360, height: 300 } });
    const { page } = tab;
    const age = page.locator(".age");
    await page.clock.setFixedTime(NOW);
    await page.getByText("Nothing waits for a person.").waitFor();
    await age.getByText("Live Remote read just now", { exact: true }).waitFor();

    const id = await assignInto(lead, "slow");
    const agent = await scriptedAgent(lead, { slow: "echo Reading the tests; sleep 600" });
    const work = background(lead, "work", ...agent.command);
    try {
      await page.locator("#work").getByText("Reading the tests").waitFor();
      expect(await page.locator("#work").innerText()).toMatch(new RegExp(`1 running.*${id}\\s+slow.*attempt 1`, "s"));
    } finally {
      await work.end();
    }
    await page.getByText("baton work", { exact: true }).waitFor({ state: "detached" });

    server[Symbol.dispose]();
    await page.getByText("baton board has stopped").waitFor();
    await page.clock.setFixedTime("2026-03-04T14:30:00Z");
    await age.getByText("Not live for 9 hours").waitFor();
    await page.evaluate(() => scrollTo(0, document.body.scrollHeight));
    expect([await page.evaluate(() => scrollY > 0), (await age.boundingBox()).y >= 0]).toEqual([true, true]);
  });

  test("does not say that nothing waits, from data that is old", async () => {
    const { coordinator } = await project();
    await using tab = await open(browser, await written(coordinator));
    await tab.page.clock.setFixedTime("2026-03-04T14:30:00Z");
    await tab.page.getByText("Nothing was waiting 9 hours ago.").waitFor();
    await tab.page.locator(".age.warn").getByText("Written 9 hours ago").waitFor();
  });

  test("is worked by keyboard, and remembers its theme and its card", async () => {
    await using tab = await open(browser, file, { colorScheme: "dark", ...CLIPBOARD });
    const { page } = tab;
    const colour = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
    const dark = await colour();
    async function tabTo(name) {
      for (let presses = 0; !(await focused(page)).startsWith(name); presses++) {
        expect(presses, `Tab never reaches ${name}`).toBeLessThan(40);
        await page.keyboard.press("Tab");
      }
      await page.keyboard.press("Enter");
    }
    await tabTo("Switch between");
    await tabTo("Copy: baton exception grant");
    await page.getByText("Copied").waitFor();
    expect(await page.evaluate(() => navigator.clipboard.readText())).toBe(
      `baton exception grant ${story.request} --as dana@example.com`,
    );
    await page.keyboard.press("/");
    await page.keyboard.type("RETRY costs");
    await page.getByText("1 found").waitFor();
    await tabTo("demo-");
    await page.locator("#beans .card[open]").waitFor();
    await page.reload();
    await page.locator("#beans .markdown strong").getByText("retry").waitFor();
    expect(await colour()).not.toBe(dark);
  });

  test("fits a phone, with targets for a finger", async () => {
    await using tab = await open(browser, file, { viewport: { width: 320, height: 640 }, hasTouch: true });
    const { page } = tab;
    await openAll(page);
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(320);
    const heights = await page
      .locator("button, summary, select, input, nav a, .graph a")
      .evaluateAll((all) => all.map((each) => each.getBoundingClientRect().height));
    expect(Math.min(...heights)).toBeGreaterThanOrEqual(44);
  });

  test("opens 10,000 beans, shows the first few, and searches them all", async () => {
    const place = machine();
    await place.ok("init");
    for (let index = 0; index < 10_000; index++) {
      const parent = index > 0 ? "parent: b-0\n" : "";
      place.write(`beans/b-${index}--a.md`, `---\ntitle: Bean ${index}\nstatus: todo\n${parent}---\n\nword${index}x\n`);
    }
    await using tab = await open(browser, await written(place));
    const { page } = tab;
    expect(await page.locator("#beans .card").count()).toBe(50);
    await page.getByRole("button", { name: "Show more" }).press("Enter");
    await page.locator("#beans .card:nth-of-type(51) summary:focus").waitFor();
    await page.getByLabel("Search beans").fill("word9876x");
    await page.getByText("1 found").waitFor();
    expect(await texts(page, "#beans .title")).toEqual(["Bean 9876"]);
    await page.locator("#beans summary").click();
    await page.getByRole("link", { name: "b-0" }).click();
    await page.getByText("9899 more are left out").waitFor();
  });
});
