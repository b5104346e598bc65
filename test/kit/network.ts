// Watching a clone's connections, and making its pushes lose a race.

/** Returns a function that runs a command in the clone, and gives its exit code and how many connections it made. */
export async function counting(place) {
  const meter = `${place.home}/connections`;
  await place.sh(`git config remote.origin.uploadpack 'echo >> ${meter}; git-upload-pack'
    git config remote.origin.receivepack 'echo >> ${meter}; git-receive-pack'`);
  return async (...words) => {
    place.write(meter, "");
    const { code } = await place.baton(...words);
    return { code, connections: place.read(meter).length };
  };
}

/** Has `rival` run `script` just before the next push of `place` reaches the remote. Connections are counted as above. */
export async function beforeNextPush(place, rival, script) {
  const once = `${place.home}/rival.sh`;
  place.write(once, `rm ${once}; cd ${rival.directory}; export HOME=${rival.home}\n${script}\n`);
  const run = `[ ! -e ${once} ] || env -i PATH="$PATH" BATON_NOW="$BATON_NOW" sh -e ${once} >&2 </dev/null`;
  await place.git("config", "remote.origin.receivepack", `echo >> ${place.home}/connections; ${run}; git-receive-pack`);
}
