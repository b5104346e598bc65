/** Gives the answer that `key` had before, and asks only the first time. */
export type Memo<T> = (key: string, ask: () => Promise<T>) => Promise<T>;

export function memo<T>(): Memo<T> {
  const answers = new Map<string, Promise<T>>();
  return (key, ask) => {
    const answer = answers.get(key) ?? ask();
    answers.set(key, answer);
    return answer;
  };
}
