import { describe, expect, test } from "bun:test";
import { buildSchema, getIntrospectionQuery } from "graphql";
import { readQuery } from "../../src/tasks/graphql/document.ts";
import { SCHEMA_TEXT } from "../../src/tasks/graphql/schema.ts";
import { assignInto, project as landingProject } from "../kit/landing.ts";
import { BINARY, machine, NOW } from "../kit/sandbox.ts";
import { fileOf, project } from "../store/project.ts";

/** Each alias with its beans' ids, without the prefix. */
async function idsBy(place, fields) {
  const selections = Object.entries(fields).map(([alias, field]) => `${alias}: ${field} { id }`);
  const data = JSON.parse(await place.ok("query", `{ ${selections.join(" ")} }`));
  return Object.fromEntries(Object.entries(data).map(([alias, beans]) => [alias, short(beans)]));
}

function short(beans) {
  return beans.map(({ id }) => id.replace("t-", "")).join(" ");
}

async function linkedProject() {
  const here = await project({
    epic: "type: epic\nblocked_by: [t-gate]",
    child: "parent: t-epic\ntags: [api, ui]\norder: V\ncreated_at: 2026-01-02T03:04:05Z",
    gate: "type: bug\npriority: high\nblocking: [t-held, t-gone]",
    held: "blocked_by: [t-gate, t-done]",
    left: "parent: t-done\nblocked_by: [t-done]",
  });
  here.write("beans/archive/t-done--x.md", "---\ntitle: done\nstatus: completed\ntype: feature\n---\n");
  return here;
}

describe.concurrent("baton query", () => {
  test("each condition of a filter keeps its beans, in the order of list", async () => {
    const all = "child gate epic held left done";
    const cases = [
      ["status: [], search: null, hasParent: false, isExplicitlyBlocked: false", all],
      ['status: "completed"', "done"],
      ['excludeStatus: ["todo"]', "done"],
      ['type: ["bug", "epic"]', "gate epic"],
      ['excludeType: ["task"]', "gate epic done"],
      ['priority: ["high"]', "gate"],
      ['excludePriority: ["normal"]', "gate"],
      ['tags: ["ui", "none"]', "child"],
      ['excludeTags: ["ui"], type: ["task"]', "held left"],
      ['search: "body:held"', "held"],
      ['parentId: "epic"', "child"],
      ["hasParent: true", "child left"],
      ["noParent: true", "gate epic held done"],
      ['blockingId: "t-held"', "gate"],
      ["hasBlocking: true", "gate"],
      ["noBlocking: true", "child epic held left done"],
      ['blockedById: "done"', "held left"],
      ["hasBlockedBy: true", "epic held left"],
      ["noBlockedBy: true", "child gate done"],
      ["isBlocked: true", "child epic held"],
      ["isBlocked: false", "gate left done"],
      ["isBlocked: null", all],
      ["isExplicitlyBlocked: true", "epic held"],
      ["isImplicitlyBlocked: true", "child"],
      ["excludeImplicitTerminal: true", "child gate epic held done"],
    ];
    const here = await linkedProject();
    const found = await idsBy(
      here,
      Object.fromEntries(cases.map(([filter], n) => [`f${n}`, `beans(filter: {${filter}})`])),
    );
    expect(cases.map(([filter], n) => [filter, found[`f${n}`]])).toEqual(cases);
    expect(await here.ids()).toBe(all);
  });

  test("a bean has every field, and links lead both ways", async () => {
    const here = await linkedProject();
    const query = `query Other { __typename }
      query Mine($id: ID!) {
        bean(id: $id) { id slug path title status fileStatus type priority tags createdAt updatedAt body order etag isDirty
          worktreeId parentId blockingIds blockedByIds implicitStatus relay { state } elsewhere conflicted
          parent { children { id } none: children(filter: { search: "absent" }) { id } } }
        gate: bean(id: "gate") { blockingIds blocking { id } parent { id } }
        held: bean(id: "held") { blockedBy { id } open: blockedBy(filter: { status: ["todo"] }) { id } }
        left: bean(id: "left") { implicitStatus implicitStatusFrom }
        gone: bean(id: "gone") { id } }`;
    const { stdout } = await here.run([BINARY, "graphql", "-o", "Mine", "-v", '{"id": "child"}'], `\ufeff${query}`);
    const time = "2026-01-02T03:04:05Z";
    expect(JSON.parse(stdout)).toEqual({
      bean: {
        ...{ id: "t-child", slug: "x", path: "t-child--x.md", title: "child", status: "todo", fileStatus: "todo" },
        ...{ type: "task", priority: "normal", tags: ["api", "ui"], createdAt: time, updatedAt: time, order: "V" },
        ...{ body: "\nBody of child.", etag: await here.ok("show", "child", "--etag-only"), isDirty: false },
        ...{ worktreeId: null, parentId: "t-epic", blockingIds: [], blockedByIds: [], implicitStatus: null },
        ...{ relay: null, elsewhere: false, conflicted: false, parent: { children: [{ id: "t-child" }], none: [] } },
      },
      gate: { blockingIds: ["t-held", "t-gone"], blocking: [{ id: "t-held" }], parent: null },
      held: { blockedBy: [{ id: "t-gate" }, { id: "t-done" }], open: [{ id: "t-gate" }] },
      left: { implicitStatus: "completed", implicitStatusFrom: "t-done" },
      gone: null,
    });
  });

  test("mutations run in order, and each result sees those before it", async () => {
    const here = await linkedProject();
    const { made, ...rest } = await here.json(
      "query",
      `mutation {
        made: createBean(input: { title: "New: one", body: "Text", parent: "epic", blockedBy: ["held"], tags: ["a"], prefix: "n-" })
          { id status type body createdAt parent { children { title } } blockedByIds }
        tags: updateBean(id: "child", input: { tags: ["b", "b"], order: "", title: null }) { tags order title }
        more: updateBean(id: "child", input: { addTags: ["c"], removeTags: ["b"], body: "New" }) { tags body }
        setParent(id: "child") { parentId }
        addBlocking(id: "child", targetId: "left") { blocking { blockedBy { id } } }
        removeBlocking(id: "child", targetId: "left") { blockingIds }
        addBlockedBy(id: "child", targetId: "gate") { blockedByIds }
        removeBlockedBy(id: "held", targetId: "done") { blockedByIds }
        deleteBean(id: "gate")
        closed: updateBean(id: "held", input: { status: "scrapped" }) { blockedByIds }
        archiveBean(id: "held") }`,
    );
    expect(made).toEqual({
      ...{ id: expect.stringMatching(/^n-\w{4}$/), status: "todo", type: "task", body: "Text", createdAt: NOW },
      ...{ parent: { children: [{ title: "child" }, { title: "New: one" }] }, blockedByIds: ["t-held"] },
    });
    expect(rest).toEqual({
      tags: { tags: ["b"], order: "", title: "child" },
      more: { tags: ["c"], body: "New" },
      setParent: { parentId: null },
      addBlocking: { blocking: [{ blockedBy: [{ id: "t-child" }, { id: "t-done" }] }] },
      removeBlocking: { blockingIds: [] },
      addBlockedBy: { blockedByIds: ["t-gate"] },
      removeBlockedBy: { blockedByIds: ["t-gate"] },
      deleteBean: true,
      closed: { blockedByIds: [] },
      archiveBean: true,
    });
    expect(here.read("beans/archive/t-held--x.md")).toContain("status: scrapped");
  });

  test("a mutation that fails saves nothing and ends the run, and running it again repeats none before it", async () => {
    const here = await project({ a: "", b: "" });
    const before = here.read(fileOf("b"));
    const query = `mutation {
      first: updateBean(id: "a", input: { bodyMod: { append: "Once." } }) { id }
      second: updateBean(id: "b", input: { status: "completed", bodyMod: { replace: [{ old: "Body", new: "Text" }, { old: "Later", new: "Now" }] } }) { body }
      deleteBean(id: "b") }`;
    const failed = await here.json("query", query);
    expect([failed.exit, failed.saved]).toEqual([1, [{ field: "first", id: "t-a" }]]);
    expect(failed.error).toStartWith("graphql: replacement 2 of 2: the text to replace was not found");
    expect(here.read(fileOf("b"))).toBe(before);
    here.write(fileOf("b"), `${before}Later.\n`);
    expect((await here.json("query", query)).second.body).toBe("\nText of b.\nNow.");
    expect(here.read(fileOf("a"))).toEndWith("Body of a.\n\nOnce.\n");
  });

  test("bad input names its cause, and changes nothing", async () => {
    const here = await project({ a: "", twin: "" });
    here.write("beans/t-twin--y.md", "---\ntitle: y\n---\n");
    const before = here.read(fileOf("a"));
    const update = (input) => `mutation { updateBean(id: "a", input: { ${input} }) { id } }`;
    for (const [words, exit, cause] of [
      [[], 2, "no query"],
      [["{ beans { id }"], 1, "graphql: Syntax Error: Expected Name, found <EOF>. (line 1, column 15)"],
      [["{ beans { titel } }"], 1, 'Did you mean "title"'],
      [["subscription { beanChanged }"], 1, "no subscriptions"],
      [["query A { __typename } query B { __typename }"], 1, "several operations"],
      [["query ($id: ID!) { bean(id: $id) { id } }"], 1, '"$id" of required type'],
      [["{ __typename }", "-v", "[1]"], 2, "--variables"],
      [['{ bean(id: "twin") { id } }'], 1, "2 files have the id"],
      [[update('status: "done"')], 1, 'invalid status "done"'],
      [[update('title: "x", ifMatch: "0"')], 1, "etag mismatch"],
      [[update('body: "", bodyMod: {}')], 1, "body and bodyMod"],
      [[update('tags: [], addTags: ["a"]')], 1, "tags and addTags"],
      [[update('addTags: [" "]')], 1, "a tag is empty"],
      [['mutation { archiveBean(id: "a") }'], 1, "neither completed nor scrapped"],
    ]) {
      const refused = await here.json("query", ...words);
      expect([refused.exit, refused.error]).toEqual([exit, expect.stringContaining(cause)]);
    }
    expect(here.read(fileOf("a"))).toBe(before);
  });

  test("a result that multiplies past the limit is refused", async () => {
    const here = await project({ epic: "type: epic" });
    here.write(fileOf("epic"), `---\ntitle: epic\ntype: epic\n---\n${"x".repeat(1e6)}`);
    for (let n = 0; n < 30; n++) here.write(fileOf(`c${n}`), "---\ntitle: c\nparent: t-epic\n---\n");
    const query = '{ bean(id: "epic") { children { parent { children { parent { body } } } } } }';
    expect(await here.json("query", query)).toMatchObject({ code: "TOO_LONG" });
  });

  test("the schema needs no store", async () => {
    expect(await machine().ok("query", "--schema")).toBe(SCHEMA_TEXT.trim());
  });

  test("an assigned bean stands as in list, and every mutation meets the relay's guards", async () => {
    const { coordinator, clone } = await landingProject();
    const other = (await coordinator.json("create", "Other")).bean.id;
    await coordinator.sh("git add -A; git commit -qm Other; git push -q");
    const id = await assignInto(coordinator, "Paging");
    const executor = await clone();
    await executor.ok("claim", id);
    await coordinator.ok("status");
    const fields = "{ id status fileStatus elsewhere relay { state holder branch } }";
    const seen = await coordinator.json(
      "query",
      `{ bean(id: "${id}") ${fields} busy: beans(filter: { status: ["in-progress"] }) ${fields}
        claimed: beans(filter: { status: ["claimed"] }) ${fields} }`,
    );
    const [{ status, relay, elsewhere = false }] = await coordinator.json("list", "-s", "in-progress");
    const bean = { id, status: "in-progress", fileStatus: status, elsewhere, relay };
    expect([seen, relay.state]).toEqual([{ bean, busy: [bean], claimed: [bean] }, "claimed"]);

    for (const [mutation, code, actor = []] of [
      [`updateBean(id: "${id}", input: { status: "completed" }) { id }`, "NOT_YOUR_ROLE"],
      [`updateBean(id: "${id}", input: { tags: [] }) { id }`, "NOT_YOUR_ROLE"],
      ['createBean(input: { title: "More" }) { id }', "HOLDING_CLAIM"],
      [`setParent(id: "${other}") { id }`, "HOLDING_CLAIM"],
      [`addBlockedBy(id: "${id}", targetId: "${other}") { id }`, "ASSIGNED", ["--as", "stranger"]],
      [`deleteBean(id: "${id}")`, "ASSIGNED"],
      [`archiveBean(id: "${id}")`, "ASSIGNED"],
    ]) {
      const refused = await executor.json("query", `mutation { ${mutation} }`, ...actor);
      expect([refused.exit, refused.code], mutation).toEqual([3, code]);
    }
    expect(await executor.git("status", "--porcelain")).toBe("");
    const allowed = `mutation { updateBean(id: "${id}", input: { addTags: ["api"] }) { relay { state } } }`;
    expect(await executor.json("query", allowed)).toEqual({ updateBean: { relay: { state: "claimed" } } });
  });
});

test("a query may nest 12 fields deep, also through fragments, and introspection is exempt", () => {
  const schema = buildSchema(SCHEMA_TEXT);
  const parents = (count, inner = "id") => `${"parent { ".repeat(count)}${inner}${" }".repeat(count)}`;
  const split = (count) =>
    `{ beans { ${parents(5, "...F")} } } fragment F on Bean { ... on Bean { ${parents(count)} } }`;
  for (const query of [`{ beans { ${parents(10)} } }`, split(5), getIntrospectionQuery()])
    expect(readQuery(schema, query).kind).toBe("Document");
  for (const query of [`{ beans { ${parents(11)} } }`, split(6), `{ beans(filter: { tags: ${"[".repeat(49_000)}`])
    expect(() => readQuery(schema, query)).toThrow("deeper than the limit of 12");
  expect(() => readQuery(schema, `{ beans { ${"id ".repeat(50_000)} } }`)).toThrow("limit of 50,000 tokens");
});
