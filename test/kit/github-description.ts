// GitHub's own OpenAPI description, as a judge of requests and replies.
import { createRequire } from "node:module";

const require = createRequire(import.meta.url);
/** Any endpoint can give these, though the description lists them only for some. */
const GENERAL = [301, 307, 401, 403, 404, 429, 500, 502, 503];
const FORMATS = { uri: "https://example.com/", email: "dana@example.com", "date-time": "2026-01-01T00:00:00Z" };

let loaded = null;

/** The package's entry point would parse every edition, some hundreds of megabytes. */
function load() {
  if (loaded) return loaded;
  const description = require("@octokit/openapi/generated/api.github.com.json");
  const Ajv = require("ajv");
  const ajv = new Ajv({ strict: false, validateSchema: false, inlineRefs: false, code: { optimize: false } });
  require("ajv-formats")(ajv);
  ajv.addFormat("repo.nwo", true);
  loaded = { description, ajv, validators: new Map() };
  return loaded;
}

function resolved(node) {
  return node?.$ref
    ? resolved(
        node.$ref
          .split("/")
          .slice(1)
          .reduce((at, key) => at[key], load().description),
      )
    : node;
}

/** JSON Schema for one of OpenAPI 3.0's, whose `nullable` needs no `type` and also widens an `enum`. */
function plain(node) {
  if (Array.isArray(node)) return node.map(plain);
  if (node === null || typeof node !== "object") return node;
  const { nullable, example: _, ...rest } = resolved(node);
  const schema = Object.fromEntries(Object.entries(rest).map(([key, value]) => [key, plain(value)]));
  return nullable ? { anyOf: [{ type: "null" }, schema] } : schema;
}

function check(what, schema, value) {
  const { ajv, validators } = load();
  if (!validators.has(schema)) validators.set(schema, ajv.compile(plain(schema)));
  const validate = validators.get(schema);
  if (!validate(value)) throw new Error(`${what}: ${ajv.errorsText(validate.errors)}`);
}

/** The operation that `template` and `method` name. It throws on whatever the description does not allow. */
export function operation(method, template) {
  const { description } = load();
  const { parameters = [], requestBody, responses } = description.paths[template][method.toLowerCase()];
  const name = `${method} ${template}`;
  return {
    checkRequest(values, body) {
      for (const [key, text] of Object.entries(values)) {
        const schema = resolved(parameters.map(resolved).find((parameter) => parameter.name === key)?.schema);
        if (schema === undefined) throw new Error(`${name} has no parameter ${key}`);
        check(`${name}, ${key}`, schema, schema.type === "integer" ? Number(text) : text);
      }
      const schema = resolved(requestBody?.content["application/json"].schema);
      if (schema) check(`${name}, body`, schema, body);
      const unknown = Object.keys(body ?? {}).find((key) => !schema?.properties[key]);
      if (unknown) throw new Error(`${name} has no field ${unknown}`);
    },
    checkReply(status, body) {
      const general = GENERAL.includes(status) ? description.components.schemas["basic-error"] : undefined;
      const schema = resolved(resolved(responses[status])?.content["application/json"].schema) ?? general;
      if (schema === undefined) throw new Error(`${name} never answers ${status}`);
      check(`${name}, reply ${status}`, schema, body);
    },
  };
}

/** A value of the named schema: `fields`, and something dull for each other field that it requires. */
export function filled(name, fields) {
  return fill(load().description.components.schemas[name], fields);
}

function fill(node, given) {
  const schema = resolved(node);
  if (given !== undefined && (given === null || typeof given !== "object")) return given;
  if (given === undefined && schema.nullable) return null;
  if (schema.properties) {
    const keys = new Set([...(schema.required ?? []), ...Object.keys(given ?? {})]);
    return Object.fromEntries([...keys].map((key) => [key, fill(schema.properties[key], given?.[key])]));
  }
  const dull = { string: FORMATS[schema.format] ?? "text", integer: 0, number: 0, boolean: false, array: [] };
  return schema.enum?.[0] ?? dull[schema.type] ?? {};
}
