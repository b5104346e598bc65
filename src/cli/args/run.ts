import { operand } from "./command.ts";
import { runId } from "./values.ts";

export const RUN = operand("The run's id", runId);
