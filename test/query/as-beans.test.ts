// The command lines that the prompt of the `beans` tool teaches, run through a link of that name.
import { expect, test } from "bun:test";
import { cpSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { BINARY, machine, realStore, sandbox } from "../kit/sandbox.ts";

// The counts are those that the resolvers of `beans` give: open and unblocked beans, urgent bugs, and hits of a word.
for (const [name, counts] of [
  ["a new store", [0, 0, 0]],
  ["hmans-beans", [59, 4, 3]],
  ["alex-heritier-dinocode", [39, 0, 0]],
]) {
  const isNew = name === "a new store";
  test.skipIf(!isNew && !realStore(name))(`what beans teaches works unchanged on ${name}`, async () => {
    const root = sandbox();
    symlinkSync(BINARY, join(root, "bin/beans"));
    const here = machine(root);
    if (isNew) await here.sh("beans init");
    else cpSync(realStore(name), here.directory, { recursive: true });
    const json = async (line) => JSON.parse(await here.sh(`beans ${line}`));
    const query = (text) => json(`query --json '${text}'`);
    const filtered = async (filter, fields) => (await query(`{ beans(filter: { ${filter} }) { ${fields} } }`)).beans;
    const ids = (beans) => beans.map(({ id }) => id);
    async function taughtLists() {
      const lists = await Promise.all([
        filtered('excludeStatus: ["completed", "scrapped"], isBlocked: false', "id title status type body"),
        filtered('type: ["bug"], priority: ["critical", "high"]', "id title"),
        filtered('search: "authentication"', "id title body"),
      ]);
      return lists.map(ids);
    }
    expect((await taughtLists()).map(({ length }) => length)).toEqual(counts);

    const create = async (words) => (await json(`create --json ${words}`)).bean.id;
    const epic = await create('"Sign-in" -t epic -s draft');
    const other = await create('"Document it" -t task -d "Later" -s todo');
    const items = ["A", "B", "C", "D", "E"].map((item) => `- [ ] ${item}`).join("\\n");
    const id = await create(`"Mend authentication" -t bug -p high -d "${items}" -s todo`);
    for (const list of await taughtLists()) expect(list).toContain(id);
    for (const flags of ["", "--ready", "-t bug -s todo", '-S "authentication"'])
      expect(ids(await json(`list --json ${flags}`))).toContain(id);

    await here.sh(`beans update --json ${id} -s in-progress --parent ${epic} --blocking ${other}
      beans update --json ${other} --blocked-by ${epic}
      beans update --json ${id} --body-replace-old "- [ ] A" --body-replace-new "- [x] A"
      beans update ${id} --body-replace-old "- [ ] D" --body-replace-new "" --status todo
      beans update ${id} --body-append "## Notes\\n\\nOne"
      echo "Two" | beans update ${id} --if-match "$(beans show ${id} --etag-only)" --body-append -`);
    expect(await query(`{ bean(id: "${id}") { title parent { title } children { id title status } } }`)).toEqual({
      bean: { title: "Mend authentication", parent: { title: "Sign-in" }, children: [] },
    });
    const { updateBean } = await json(`query 'mutation {
      updateBean(id: "${id}", input: {
        status: "completed"
        bodyMod: {
          replace: [
            { old: "- [ ] B", new: "- [x] B" }
            { old: "- [x] B\\n- [ ] C", new: "- [x] B\\n- [x] C" }
          ]
          append: "## Summary\\n\\nDone."
        }
      }) { id body etag }
    }'`);
    const body = "\n- [x] A\n- [x] B\n- [x] C\n\n- [ ] E\n\n## Notes\n\nOne\n\nTwo\n\n## Summary\n\nDone.";
    expect(updateBean.body).toBe(body);
    expect(await json(`show --json ${id} ${other}`)).toMatchObject([
      { ...updateBean, status: "completed", blocking: [other] },
      { blocked_by: [epic] },
    ]);
    const stale = await here.run(["beans", "update", id, "--if-match", "0", "-s", "todo"]);
    expect([stale.code, stale.stderr]).toEqual([1, expect.stringContaining(updateBean.etag)]);
    await here.sh("beans archive");
    expect((await json(`show --json ${id}`)).path).toStartWith("archive/");
    const guides = await here.sh("beans prime; beans list --help; beans query --help; beans query --schema");
    for (const part of ["tracked as beans", "--ready", "--variables", "input BeanFilter"])
      expect(guides).toContain(part);
  });
}
