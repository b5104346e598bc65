export interface Diagnosis {
  name: string;
  /** `skipped` where it could not be looked at. */
  status: "ok" | "warning" | "problem" | "skipped";
  finding: string;
  remedy: string | null;
}

export function fine(name: string, finding: string): Diagnosis {
  return { name, status: "ok", finding, remedy: null };
}
