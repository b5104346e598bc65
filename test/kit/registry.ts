// An npm registry on the loopback interface that has only the given tarballs.
import { readFileSync } from "node:fs";
import { basename } from "node:path";

export async function npmRegistry(tarballs) {
  const packages = await Promise.all(
    tarballs.map(async (path) => {
      const bytes = readFileSync(path);
      const files = await new Bun.Archive(bytes).files("package/package.json");
      return { file: basename(path), bytes, manifest: await files.get("package/package.json").json() };
    }),
  );
  const downloads = [];
  const server = Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    fetch(request) {
      const wanted = decodeURIComponent(new URL(request.url).pathname.slice(1));
      const found = packages.find(({ file, manifest }) => wanted === `-/${file}` || wanted === manifest.name);
      if (found === undefined) return Response.json({ error: "Not found" }, { status: 404 });
      const { file, bytes, manifest } = found;
      if (wanted !== manifest.name) {
        downloads.push(manifest.name);
        return new Response(bytes);
      }
      const dist = { tarball: `${server.url}-/${file}`, integrity: `sha512-${Bun.SHA512.hash(bytes, "base64")}` };
      const { name, version } = manifest;
      return Response.json({ name, "dist-tags": { latest: version }, versions: { [version]: { ...manifest, dist } } });
    },
  });
  return { url: server.url.href, downloads, stop: () => server.stop(true) };
}
