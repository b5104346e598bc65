// What a relay says of a bean, where that outranks the file. `tasks/standing/` works it out.

export interface BeanStanding {
  /** Undefined for an epic, which stands as the beans under it do. */
  relay: { state: string; holder: string | null; branch: string; stopped_run?: string; amended?: string[] } | undefined;
  /** The status that the file would have if it were up to date. */
  status: string;
  /** The word to show: the relay's state while that says more than a status. */
  label: string;
  /** Whether the file is only on another branch. */
  isElsewhere: boolean;
  /** Whether it is not to be offered as ready here. */
  isTaken: boolean;
  /** Whether a blocker that its assignment recorded is still open. */
  isWaiting: boolean;
  /** For an epic that is finished although its file is open: what completes the file. */
  completion?: { target: string; at: string; mark: string } | undefined;
}

export function statusOf(bean: { standing?: BeanStanding; document: { fields: { status: string } } }): string {
  return bean.standing?.status ?? bean.document.fields.status;
}
