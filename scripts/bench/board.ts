import { chromium } from "playwright-core";
import { storeOf } from "./beans.ts";
import { BINARY, ENVIRONMENT, run, type Timing } from "./rig.ts";

const ROUNDS = 5;

/** From asking for the page until its beans are on the screen. */
export async function board(): Promise<Timing[]> {
  const executablePath = Bun.which("chromium");
  if (executablePath === null) {
    console.warn("chromium is not on PATH, so the board is not timed");
    return [];
  }
  const directory = await storeOf(10_000);
  const browser = await chromium.launch({
    executablePath,
    args: ["--disable-background-networking", "--disable-component-update"],
  });
  const timings = [];
  for (const name of ["board --out and its page, 10,000", "board, from its start, 10,000"]) {
    const times = new Float64Array(ROUNDS);
    for (let round = 0; round < ROUNDS; round++) {
      const page = await browser.newPage();
      const start = performance.now();
      const server = name.includes("--out")
        ? undefined
        : Bun.spawn([BINARY, "board", "--port", "0"], { cwd: directory, env: ENVIRONMENT, stderr: "ignore" });
      const printed = server && Buffer.from((await server.stdout.getReader().read()).value ?? []).toString();
      await page.goto(printed?.trim() ?? `file://${run(directory, BINARY, "board", "--out", "../board.html")}`);
      await page.getByText("10,000 found").waitFor();
      times[round] = performance.now() - start;
      server?.kill();
      await page.close();
    }
    timings.push({
      name,
      milliseconds: times.sort()[ROUNDS >> 1] ?? Number.NaN,
      mebibytes: 0,
      most: { milliseconds: 2000 },
    });
  }
  await browser.close();
  return timings;
}
