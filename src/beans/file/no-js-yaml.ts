// The build gives gray-matter this stub in place of js-yaml, because `system/yaml.ts` reads the YAML. js-yaml requires
// esprima at run time, and the compiled binary would load that from the node_modules of any repository that it runs in.
function refuse(): never {
  throw new Error("gray-matter must be given Baton's own YAML engine");
}

export const safeLoad = refuse;
export const safeDump = refuse;
