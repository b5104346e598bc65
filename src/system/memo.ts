/** Calls `ask` the first time that it sees `key`, and returns the same promise after that. */
export type Memo<T> = (key: string, ask: () => Promise<T>) => Promise<T>;

export function memo<T>(): Memo<T> {
  const answers = new Map<string, Promise<T>>();
  return (key, ask) => {
    const answer = answers.get(key) ?? ask();
    answers.set(key, answer);
    return answer;
  };
}
