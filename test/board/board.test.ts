import { afterAll, beforeAll, describe, expect, test } from "bun:test";
import { launch, open } from "../kit/browser.ts";
import { lacks } from "../kit/programs.ts";
import { BINARY, machine } from "../kit/sandbox.ts";
import { newBean, team } from "../kit/team.ts";
import { busyProject } from "./story.ts";

const MARKUP = `</script><script>window.ran=1</script><img src=x onerror=window.ran=1><!-- [go](javascript:window.ran=1) ![p](http://127.0.0.1:9/p.png)`;

async function serving(place, ...flags) {
  const child = Bun.spawn([BINARY, "board", "--port", "0", ...flags], {
    cwd: place.directory,
    env: place.env,
    stderr: "ignore",
  });
  const { value } = await child.stdout.getReader().read();
  return { url: Buffer.from(value).toString().trim(), [Symbol.dispose]: () => child.kill() };
}

async function openAll(page) {
  for (const summary of await page.locator(".card > summary").all()) await summary.click();
  await page.waitForFunction(
    () => document.querySelectorAll("details.card").length === document.querySelectorAll(".body").length,
  );
}

describe.skipIf(lacks("chromium"))("in Chromium, the board", () => {
  let [browser, story, file] = [];
  beforeAll(async () => {
    [browser, story] = await Promise.all([launch(), busyProject((text) => `${text} ${MARKUP}`)]);
    file = `file://${await story.viewer.ok("board", "--out", "../board.html")}`;
  });
  afterAll(() => browser?.close());

  test("puts what needs a person first, and then relays by state, a diff with its notes, and a plot", async () => {
    await using tab = await open(browser, file);
    const { page } = tab;
    expect(await page.locator("h2").allInnerTexts()).toEqual(["Needs a person", "Relays", "Reviews", "Runs", "Beans"]);
    const kinds = ["exception request", "stopped run", "operative question", "overdue", "escalated"];
    expect(await page.locator(".need .badge").allInnerTexts()).toEqual(kinds);
    expect(await page.locator(".group").allTextContents()).toEqual([
      "escalated 1",
      "claimed 1",
      "assigned 1",
      "closed 1",
    ]);
    await openAll(page);
    const closed = page.locator(`#relay-${story.ids.closed}`);
    for (const text of [
      `Do bean ${story.ids.closed} on branch work`,
      "grep -q exclusive",
      "Verdict: passed",
      "The offset was inclusive",
    ])
      expect(await closed.innerText()).toContain(text);
    expect(await closed.locator(".timeline .badge").allInnerTexts()).toEqual([
      "✓ signed",
      "key not enrolled",
      "key not enrolled",
      "✓ signed",
    ]);
    expect(await page.locator(".line.added + .note").innerText()).toContain("The boundary moved");
    expect(await page.getByRole("img").getAttribute("aria-label")).toBe("Failing tests by attempt: 0, 9, 11, 9");
  });

  test("shows markup as text, and asks for nothing but itself", async () => {
    await using tab = await open(browser, file);
    const { page, requests, errors } = tab;
    await openAll(page);
    for (const place of [
      ".need",
      "#beans .title",
      "#beans .markdown",
      ".timeline",
      ".line.added",
      ".note",
      "#runs .markdown",
    ])
      expect((await page.locator(place).allTextContents()).join(), place).toContain("<script>window.ran=1</script>");
    expect(await page.locator("#board :is(script, img, iframe)").count()).toBe(0);
    const links = await page.locator("a").evaluateAll((all) => all.map((link) => link.getAttribute("href")));
    expect(links.filter((href) => !/^(#|https?:)/.test(href))).toEqual([]);
    expect(links).toContain("https://example.com/r/7");
    expect(await page.evaluate(() => window.ran)).toBeUndefined();
    expect({ requests, errors }).toEqual({ requests: [file], errors: [] });
  });

  test("is worked by keyboard, fits a narrow screen, and has a dark side", async () => {
    await using tab = await open(browser, file, {
      viewport: { width: 320, height: 640 },
      colorScheme: "dark",
      permissions: ["clipboard-read", "clipboard-write"],
    });
    const { page } = tab;
    const background = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
    const dark = await background();
    async function tabTo(name) {
      const focused = () => page.evaluate(() => document.activeElement.ariaLabel ?? document.activeElement.textContent);
      for (let presses = 0; !(await focused()).startsWith(name); presses++) {
        expect(presses, `Tab never reaches ${name}`).toBeLessThan(40);
        await page.keyboard.press("Tab");
      }
      await page.keyboard.press("Enter");
    }
    await tabTo("Switch between");
    await page.waitForFunction((before) => getComputedStyle(document.body).backgroundColor !== before, dark);
    await tabTo("Copy: baton exception grant");
    await page.getByText("Copied").waitFor();
    expect(await page.evaluate(() => navigator.clipboard.readText())).toBe(
      `baton exception grant ${story.request} --as dana@example.com`,
    );
    await tabTo(story.run);
    await page.getByRole("img").waitFor();
    await page.keyboard.press("/");
    await page.keyboard.type("RETRY costs");
    await page.getByText("1 found").waitFor();
    await tabTo("demo-");
    await page.locator("#beans .markdown strong").getByText("retry").waitFor();

    await using narrow = await open(browser, file, { viewport: { width: 320, height: 640 } });
    await openAll(narrow.page);
    expect(await narrow.page.evaluate(() => document.documentElement.scrollWidth)).toBe(320);
  });

  test("gives commands that work, and when served follows the store and the remote", async () => {
    using server = await serving(story.viewer, "--every", "1s");
    await using tab = await open(browser, server.url);
    const { page, requests } = tab;
    await page.locator(`#relay-${story.ids.asking} > summary`).click();
    const [grant, decide, respond, nudge] = await page
      .locator(".need")
      .evaluateAll((all) => all.map((need) => need.querySelector("code").textContent));
    await story.owner.sh(`${grant}; ${decide}; ${respond}; baton sync`);
    await story.viewer.sh(nudge);
    await newBean(story.viewer, "Written while the page is open");
    await page.getByText("Written while the page is open").waitFor();
    await page.locator(".timeline").getByText("granted force:work").waitFor();
    await page.waitForFunction(() => document.querySelectorAll(".need").length === 2);
    expect(await page.locator(".need .badge").allInnerTexts()).toEqual(["escalated", "decided run"]);
    expect(requests.filter((url) => !url.startsWith(server.url))).toEqual([]);
    server[Symbol.dispose]();
    await page.getByText("no longer current").waitFor();
  });

  test("opens 10,000 beans, shows the first few, and searches them all", async () => {
    const place = machine();
    await place.ok("init");
    for (let index = 0; index < 10_000; index++)
      place.write(`beans/b-${index}--a.md`, `---\ntitle: Bean ${index}\nstatus: todo\n---\n\nword${index}x\n`);
    await using tab = await open(browser, `file://${await place.ok("board", "--out", "board.html")}`);
    expect(await tab.page.locator("#beans .card").count()).toBe(50);
    await tab.page.getByLabel("Search beans").fill("word9876x");
    await tab.page.getByText("1 found").waitFor();
    expect(await tab.page.locator("#beans .title").allInnerTexts()).toEqual(["Bean 9876"]);
  });
});

test("the server listens on loopback, refuses a foreign Host, and only reads", async () => {
  const { coordinator } = await team();
  using server = await serving(coordinator);
  const { port, hostname } = new URL(server.url);
  const status = async (path, options) => (await fetch(new URL(path, server.url), options)).status;
  expect(hostname).toBe("127.0.0.1");
  for (const host of ["example.com", `localhost.example.com:${port}`, `127.0.0.1.example.com:${port}`])
    for (const path of ["/", "/beans.json", "/records.json"])
      expect(await status(path, { headers: { host } })).toBe(403);
  expect(await status("/", { headers: { host: `localhost:${port}` } })).toBe(200);
  expect([await status("/", { method: "POST" }), await status("/paging.txt")]).toEqual([405, 404]);
  expect((await coordinator.json("board", "--port", port)).code).toBe("PORT_TAKEN");
});

test("a page replaces an earlier page, and no other file", async () => {
  const { coordinator } = await team();
  await coordinator.sh("baton board --out board.html; baton board --out board.html");
  expect((await coordinator.json("board", "--out", "paging.txt")).code).toBe("EXISTS");
  expect(coordinator.read("paging.txt")).toBe("inclusive\n");
});
