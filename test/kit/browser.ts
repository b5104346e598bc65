import { chromium } from "playwright-core";

/** Chromium obeys only its last `--disable-features`, so this repeats what Playwright turns off for a quiet browser. */
const DISABLED_FEATURES = [
  "AimEnabled",
  "DestroyProfileOnBrowserClose",
  "HttpsUpgrades",
  "LensOverlay",
  "MediaRouter",
  "NetworkTimeServiceQuerying",
  "OptimizationHints",
  "PaintHolding",
  "PreconnectToSearch",
  // Even when headless, each window loads the address bar's popups as web pages, which cost more than the board does.
  "WebUIOmniboxAimPopup",
  "WebUIOmniboxPopup",
];

export function launch() {
  const args = [`--disable-features=${DISABLED_FEATURES.join()}`, "--disable-quic", "--disable-gpu"];
  return chromium.launch({ executablePath: Bun.which("chromium"), args });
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
