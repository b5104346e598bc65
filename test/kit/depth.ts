/** `BATON_TEST_ALL=1` adds what is too slow for every run: more seeds of the model tests, and the whole matrix of the tour. */
export const testsAll = process.env.BATON_TEST_ALL === "1";

/** Of the seeds of a model test, only the first, unless all are asked for. */
export function seeds(...all) {
  return testsAll ? all : all.slice(0, 1);
}
