/** The time limit of a check whose contract, plan or command gives none. */
export const DEFAULT_CHECK_TIMEOUT = "30m";
