import { type PushRequest, pushUrls } from "../git/remote/push-work.ts";
import { requireClaimsAllow } from "../relay/acts/push/hook.ts";

/** The limits check for a run's branch. A run in a working tree that holds a claim is bound as a `git push` there is. */
export async function checkRunLimits(request: PushRequest): Promise<void> {
  const { repository, remote } = request;
  for (const url of await pushUrls(repository, remote.name))
    await requireClaimsAllow({ ...request, remote: { ...remote, url } });
}
