// Takes the README's picture of the board, from the project of the board's tests.
import { join } from "node:path";
import { launch, open } from "../kit/browser.ts";
import { PROJECT, removeSandboxes } from "../kit/sandbox.ts";
import { busyProject, MORNING, serving } from "./story.ts";

const { owner, cloud, ids } = await busyProject();
await cloud.ok("nudge", ids.overdue);
using server = await serving(owner);
const browser = await launch();
const { page } = await open(browser, server.url, { viewport: { width: 1200, height: 1140 } });
await page.clock.setFixedTime(MORNING);
await page.getByText("Remote read just now").waitFor();
await page.locator(".need", { hasText: ids.overdue }).waitFor({ state: "detached" });
await page.getByLabel("What to do now").fill("Use the second mirror");
await page.screenshot({ path: join(PROJECT, "docs/board.png") });
await browser.close();
removeSandboxes();
