const said = new Set();

/** For `skipIf`: whether a program that some tests need is missing, which is said once. */
export function lacks(program) {
  if (Bun.which(program) !== null) return false;
  if (!said.has(program)) console.warn(`${program} is not on PATH, so the tests that need it are skipped`);
  said.add(program);
  return true;
}
