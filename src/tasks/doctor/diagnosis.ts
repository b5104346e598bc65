export interface Diagnosis {
  name: string;
  status: "ok" | "warning" | "problem" | "skipped";
  finding: string;
  remedy: string | null;
}

export function ok(name: string, finding: string): Diagnosis {
  return { name, status: "ok", finding, remedy: null };
}

export function warning(name: string, finding: string, remedy: string): Diagnosis {
  return { name, status: "warning", finding, remedy };
}

export function problem(name: string, finding: string, remedy: string): Diagnosis {
  return { name, status: "problem", finding, remedy };
}
