// A stand-in for the few endpoints of GitHub that Baton uses. Every request and reply is checked against GitHub's own
// description. It runs on node:http, because Bun.serve cannot cut one connection before it replies.
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { filled, operation } from "./github-description.ts";

const BODY_LIMIT = 65_536;
const DOCS = "https://docs.github.com/rest";
const ROUTES = [
  ["GET", "/user", showUser],
  ["GET", "/repos/{owner}/{repo}/issues/{issue_number}", showIssue],
  ["GET", "/repos/{owner}/{repo}/issues/{issue_number}/comments", listComments],
  ["POST", "/repos/{owner}/{repo}/issues/{issue_number}/comments", addComment],
  ["GET", "/repos/{owner}/{repo}/pulls/{pull_number}/reviews", listReviews],
  ["GET", "/repos/{owner}/{repo}/pulls/{pull_number}/comments", listLineComments],
  ["GET", "/repos/{owner}/{repo}/pulls", listPulls],
  ["POST", "/repos/{owner}/{repo}/pulls", addPull],
  ["PATCH", "/repos/{owner}/{repo}/pulls/{pull_number}", editPull],
];

const running = new Set();
let started = 0;

/** Stops those that no test has, and so fails the run on anything that they saw. */
export function stopGitHubs() {
  for (const hub of running) hub.stop();
}

/**
 * Serves `acme/demo`, which has issue 1. Write `using hub = await github()`: stopping it throws if a request or a
 * reply broke the description. The fields from `comments` to `branches` may be read and changed at any time.
 */
export async function github() {
  const server = createServer((request, response) => {
    serve(hub, request, response).catch((error) => {
      hub.violations.push(error.message);
      response.writeHead(400).end();
    });
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  const base = `http://127.0.0.1:${server.address().port}`;
  const token = `stand-in-token-${++started}`;
  const hub = {
    base,
    token,
    owner: "acme",
    repo: "demo",
    issueUrl: `${base}/acme/demo/issues/1`,
    cloneUrl: `${base}/acme/demo.git`,
    env: { GITHUB_SERVER_URL: base, GITHUB_API_URL: `${base}/api/v3`, GITHUB_TOKEN: token },
    /** `{ method, path, query, headers, body, status }`, where `status` is the reply's */
    requests: [],
    /** Called when a request has been listed, and before it is answered. */
    onRequest: undefined,
    violations: [],
    faults: [],
    /** `{ id, number, body, login, edited }` */
    comments: [],
    /** `{ body, state, onLine }`, of every pull request */
    reviews: [],
    /** `{ number, head, base, title, body, draft, state, fork }` */
    pulls: [],
    /** Undefined stands for an installation's token. */
    login: "dana",
    locked: false,
    drafts: true,
    /** Commits beyond the base, by branch: 0 for none, null for no such branch. Any other branch has one. */
    branches: {},
    comment(body, { number = 1, login = "erin" } = {}) {
      const comment = { id: 1000 + hub.comments.length, number, body, login, edited: false };
      hub.comments.push(comment);
      return comment;
    },
    /**
     * Spoils the next `times` requests that use `method`, by default any. `status`, with `message` and `headers`,
     * is a refusal, a rate limit or a 5xx; `redirect` maps the path to a Location; `drop` cuts the connection; `hang`
     * never answers. With `stored`, the request takes effect first. `headers` alone go on the usual reply.
     */
    fail(fault) {
      hub.faults.push({ times: 1, ...fault });
    },
    stop() {
      running.delete(hub);
      server.closeAllConnections();
      server.close();
      if (hub.violations.length > 0) throw new Error(`GitHub's description forbids:\n${hub.violations.join("\n")}`);
    },
    [Symbol.dispose]: () => hub.stop(),
  };
  running.add(hub);
  return hub;
}

async function serve(hub, request, response) {
  const { method, headers } = request;
  const url = new URL(request.url, hub.base);
  const sent = await text(request);
  const body = sent === "" ? undefined : JSON.parse(sent);
  const query = Object.fromEntries(url.searchParams);
  const logged = { method, path: url.pathname, query, headers, body };
  hub.requests.push(logged);
  hub.onRequest?.();
  const { template, handle, parameters } = route(method, url.pathname);
  const described = operation(method, template);
  described.checkRequest({ ...parameters, ...query }, body);
  if (!headers["user-agent"]) throw new Error("a request needs a User-Agent");

  function act() {
    if (headers.authorization !== `Bearer ${hub.token}`) return refuse(401, "Bad credentials");
    if (parameters.repo && `${parameters.owner}/${parameters.repo}` !== `${hub.owner}/${hub.repo}`) {
      return refuse(404, "Not Found");
    }
    return handle(hub, { ...parameters, query, body, url });
  }
  const fault = hub.faults.find((next) => next.times > 0 && (next.method ?? method) === method) ?? {};
  fault.times--;
  if (fault.stored) act();
  if (fault.hang) return;
  if (fault.drop) return request.socket.destroy();
  const reply = spoiled(fault, request) ?? act();
  described.checkReply(reply.status, reply.body);
  const json = JSON.stringify(reply.body);
  // As on GitHub, a page's ETag covers its body, and not its Link header.
  const cached = method === "GET" && reply.status === 200 ? { etag: `W/"${Bun.hash(json)}"` } : undefined;
  logged.status = cached && headers["if-none-match"] === cached.etag ? 304 : reply.status;
  if (logged.status === 304) response.writeHead(304, { ...cached, ...fault.headers }).end();
  else
    response
      .writeHead(reply.status, { "content-type": "application/json", ...cached, ...reply.headers, ...fault.headers })
      .end(json);
}

function route(method, path) {
  for (const [verb, template, handle] of ROUTES) {
    const match = new RegExp(`^/api/v3${template.replace(/\{(\w+)\}/g, "(?<$1>[^/]+)")}$`).exec(path);
    if (match && verb === method) return { template, handle, parameters: { ...match.groups } };
  }
  throw new Error(`the stand-in has no ${method} ${path}`);
}

function spoiled(fault, { method, url }) {
  if (fault.status) return refuse(fault.status, fault.message ?? "Server Error");
  if (!fault.redirect) return undefined;
  return { ...refuse(method === "GET" ? 301 : 307, "Moved Permanently"), headers: { location: fault.redirect(url) } };
}

function refuse(status, message, errors) {
  return { status, body: { message, documentation_url: DOCS, ...(errors && { errors }) } };
}

function invalid(fault) {
  return refuse(422, "Validation Failed", [{ code: "custom", ...fault }]);
}

function tooLong({ body }) {
  const message = `Body is too long (maximum is ${BODY_LIMIT} characters)`;
  return [...(body ?? "")].length > BODY_LIMIT ? invalid({ field: "body", message }) : undefined;
}

function paged(items, { query, url }, show) {
  const size = Math.min(Number(query.per_page ?? 30), 100);
  const page = Number(query.page ?? 1);
  const last = Math.ceil(items.length / size);
  const links = { ...(page > 1 && { prev: page - 1, first: 1 }), ...(page < last && { next: page + 1, last }) };
  const link = Object.entries(links)
    .map(([rel, to]) => `<${url.origin}${url.pathname}?${new URLSearchParams({ ...query, page: to })}>; rel="${rel}"`)
    .join(", ");
  return { status: 200, body: items.slice((page - 1) * size, page * size).map(show), headers: link ? { link } : {} };
}

function showUser({ login }) {
  if (login === undefined) return refuse(403, "Resource not accessible by integration");
  return { status: 200, body: filled("public-user", { login }) };
}

function hasThread(hub, number) {
  return number === 1 || hub.pulls.some((pull) => pull.number === number);
}

function showIssue(hub, { issue_number }) {
  const number = Number(issue_number);
  if (!hasThread(hub, number)) return refuse(404, "Not Found");
  const isPull = hub.pulls.some((pull) => pull.number === number);
  return { status: 200, body: filled("issue", { number, ...(isPull && { pull_request: {} }) }) };
}

function showComment({ id, body, login, edited }) {
  const created_at = "2026-03-04T05:06:07Z";
  const updated_at = edited ? "2026-03-04T06:00:00Z" : created_at;
  return filled("issue-comment", { id, body, user: login === null ? null : { login }, created_at, updated_at });
}

function listComments(hub, call) {
  const number = Number(call.issue_number);
  if (!hasThread(hub, number)) return refuse(404, "Not Found");
  return paged(
    hub.comments.filter((comment) => comment.number === number),
    call,
    showComment,
  );
}

function addComment(hub, { issue_number, body }) {
  const number = Number(issue_number);
  if (!hasThread(hub, number)) return refuse(404, "Not Found");
  if (hub.locked) return refuse(403, "Unable to create comment because issue is locked.");
  const login = hub.login ?? "github-actions[bot]";
  return tooLong(body) ?? { status: 201, body: showComment(hub.comment(body.body, { number, login })) };
}

function listReviews(hub, call) {
  if (!hasThread(hub, Number(call.pull_number))) return refuse(404, "Not Found");
  return paged(hub.reviews, call, ({ body, state }, id) =>
    filled("pull-request-review", { id, body, state, user: { login: "erin" }, submitted_at: "2026-03-04T05:06:07Z" }),
  );
}

function listLineComments(hub, call) {
  const at = { created_at: "2026-03-04T05:06:07Z", updated_at: "2026-03-04T05:06:07Z" };
  const bodies = hub.reviews.flatMap(({ onLine }) => onLine ?? []);
  return paged(bodies, call, (body, id) =>
    filled("pull-request-review-comment", { id, body, user: { login: "erin" }, ...at }),
  );
}

function showPull(hub, { number, head, base, title, body, draft, state, fork }, schema = "pull-request") {
  return filled(schema, {
    id: 5000 + number,
    number,
    html_url: `${hub.base}/${hub.owner}/${hub.repo}/pull/${number}`,
    head: { ref: head, repo: { id: fork ? 2 : 1 } },
    base: { ref: base, repo: { id: 1 } },
    title,
    body,
    draft,
    state,
  });
}

function listPulls(hub, call) {
  const { state = "open", head } = call.query;
  const pulls = hub.pulls
    .filter((pull) => state === "all" || pull.state === state)
    .filter((pull) => head === undefined || head === `${pull.fork ?? hub.owner}:${pull.head}`);
  return paged(pulls.toReversed(), call, (pull) => showPull(hub, pull, "pull-request-simple"));
}

function addPull(hub, { body: fields }) {
  const { head, base, draft = false } = fields;
  if (hub.branches[head] === null) return invalid({ field: "head", code: "invalid" });
  if (hub.branches[head] === 0) return invalid({ message: `No commits between ${base} and ${head}` });
  if (hub.pulls.some((pull) => pull.state === "open" && !pull.fork && pull.head === head && pull.base === base)) {
    return invalid({ message: `A pull request already exists for ${hub.owner}:${head}.` });
  }
  if (draft && !hub.drafts) return refuse(422, "Draft pull requests are not supported in this repository.");
  if (tooLong(fields)) return tooLong(fields);
  const pull = { ...fields, draft, number: hub.pulls.length + 2, state: "open" };
  hub.pulls.push(pull);
  return { status: 201, body: showPull(hub, pull) };
}

function editPull(hub, { pull_number, body }) {
  const pull = hub.pulls.find(({ number }) => number === Number(pull_number));
  if (pull === undefined) return refuse(404, "Not Found");
  return tooLong(body) ?? { status: 200, body: showPull(hub, Object.assign(pull, body)) };
}
