// Takes the README's picture of the board, from the project of the board's tests.
import { join } from "node:path";
import { launch, open } from "../kit/browser.ts";
import { PROJECT, removeSandboxes } from "../kit/sandbox.ts";
import { busyProject } from "./story.ts";

const { viewer } = await busyProject();
const path = await viewer.ok("board", "--out", "../board.html");
const browser = await launch();
const { page } = await open(browser, `file://${path}`, { viewport: { width: 1200, height: 1000 } });
await page.screenshot({ path: join(PROJECT, "docs/board.png") });
await browser.close();
removeSandboxes();
