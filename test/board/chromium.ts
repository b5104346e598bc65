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

/** A browser in which a new context is cheap. */
export function launchLean() {
  const args = [`--disable-features=${DISABLED_FEATURES.join()}`, "--disable-quic", "--disable-gpu"];
  return chromium.launch({ executablePath: Bun.which("chromium"), args });
}
