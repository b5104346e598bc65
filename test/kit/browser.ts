import { chromium } from "playwright-core";

const QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"];

export function launch() {
  return chromium.launch({ executablePath: Bun.which("chromium"), args: QUIET });
}

/** A page at `url`, with every request that it has made and every error that it has met. */
export async function open(browser, url, options = {}) {
  const context = await browser.newContext({ locale: "en-GB", timezoneId: "UTC", ...options });
  const page = await context.newPage();
  const [requests, errors] = [[], []];
  page.setDefaultTimeout(60_000);
  page.on("request", (request) => requests.push(request.url()));
  page.on("pageerror", (error) => errors.push(error.message));
  page.on("console", (message) => message.type() === "error" && errors.push(message.text()));
  await page.goto(url);
  await page.locator("#needs").waitFor();
  return { page, requests, errors, [Symbol.asyncDispose]: () => context.close() };
}
