import { expect, test } from "bun:test";
import { claimed, team } from "../kit/team.ts";
import { serving } from "./story.ts";

test("the server listens on loopback, refuses a foreign Host, and only reads", async () => {
  const { coordinator } = await team();
  using server = await serving(coordinator);
  const { port, hostname } = new URL(server.url);
  const status = async (path, options) => (await fetch(new URL(path, server.url), options)).status;
  expect(hostname).toBe("127.0.0.1");
  for (const host of ["example.com", `localhost.example.com:${port}`, `127.0.0.1.example.com:${port}`])
    for (const path of ["/", "/beans.json", "/records.json", "/loops.json"])
      expect(await status(path, { headers: { host } })).toBe(403);
  expect(await status("/", { headers: { host: `localhost:${port}` } })).toBe(200);
  expect([await status("/", { method: "POST" }), await status("/paging.txt")]).toEqual([405, 404]);
  expect((await coordinator.json("board", "--port", port)).code).toBe("PORT_TAKEN");
});

test("the first page, which is served before the remote answers, does not say that it is offline", async () => {
  const { coordinator } = await claimed();
  using server = await serving(coordinator);
  const { warnings } = await (await fetch(new URL("/records.json", server.url))).json();
  expect(warnings).toEqual([expect.stringMatching(/^The remote has not answered yet; this is what/)]);
});

test("a page replaces an earlier page, and no other file", async () => {
  const { coordinator } = await team();
  await coordinator.sh("baton board --out board.html; baton board --out board.html");
  expect((await coordinator.json("board", "--out", "paging.txt")).code).toBe("EXISTS");
  expect(coordinator.read("paging.txt")).toBe("inclusive\n");
});
