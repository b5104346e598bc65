// What gray-matter gets in place of js-yaml, whose work `system/yaml.ts` does. When js-yaml loads, it asks for esprima
// at run time, and a compiled program would find that in the node_modules of whatever repository it is started in.
function refuse(): never {
  throw new Error("gray-matter must be given Baton's own YAML engine");
}

export const safeLoad = refuse;
export const safeDump = refuse;
