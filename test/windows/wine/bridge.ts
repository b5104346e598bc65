// The Linux side of bridge.c. A program lives for as long as the Windows process that asked for it.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";

/** From `Z:` to the end of a word is a path. In a script, only one with forward slashes is. */
function toLinux(text: string): string {
  return text.replace(/(?:(?<=file:\/\/)\/)?\bZ:(\\.*|\/)/g, (_, path) => path.replaceAll("\\", "/"));
}

/** Git for Windows reads a Windows path in this file too. */
function translateAlternates(objects: string): void {
  const path = `${objects}/info/alternates`;
  const text = existsSync(path) ? readFileSync(path, "utf8") : "";
  if (toLinux(text) !== text) writeFileSync(path, toLinux(text));
}

function serve(socket, secret: string) {
  const argv: string[] = [];
  const env: Record<string, string | undefined> = {};
  let child: ReturnType<typeof spawn> | undefined;
  function send(kind: string, data: Buffer) {
    const header = Buffer.alloc(5, kind);
    header.writeUInt32LE(data.length, 1);
    socket.write(Buffer.concat([header, data]));
  }
  function start(cwd: string) {
    if (env.BRIDGE_SECRET !== secret) return socket.destroy();
    translateAlternates(env.GIT_OBJECT_DIRECTORY ?? `${env.GIT_DIR ?? `${cwd}/.git`}/objects`);
    child = spawn(argv[0], argv.slice(1), { cwd, env: { ...env, PATH: process.env.PATH }, detached: true });
    // Git for Windows prints a path as Z:/folder.
    const printsPaths = argv.includes("rev-parse") || argv.includes("worktree");
    const toWindows = (chunk) => Buffer.from(chunk.toString().replace(/^(worktree )?\//gm, "$1Z:/"));
    child.stdout.on("data", (chunk) => send("o", printsPaths ? toWindows(chunk) : chunk));
    child.stderr.on("data", (chunk) => send("e", chunk));
    child.stdin.on("error", () => child.stdin.destroy());
    child.on("error", (error) => send("e", Buffer.from(error.message)));
    child.on("close", (code) => send("x", Buffer.of(code ?? 137)));
  }
  function receive(kind: string, data: Buffer) {
    const text = () => toLinux(data.toString());
    if (kind === "v") env[text().split("=")[0]] = text().replace(/^[^=]*=/, "");
    else if (kind === "w") argv.push(text());
    else if (kind === "d") start(text());
    else if (kind === "i") child?.stdin.write(data);
    else child?.stdin.end();
  }
  let buffered = Buffer.alloc(0);
  socket.on("data", (chunk) => {
    buffered = Buffer.concat([buffered, chunk]);
    while (buffered.length >= 5 && buffered.length >= 5 + buffered.readUInt32LE(1)) {
      const end = 5 + buffered.readUInt32LE(1);
      receive(buffered.toString("latin1", 0, 1), buffered.subarray(5, end));
      buffered = buffered.subarray(end);
    }
  });
  socket.on("error", () => socket.destroy());
  socket.on("close", () => {
    if (child?.pid && child.exitCode === null && child.signalCode === null) process.kill(-child.pid, "SIGKILL");
  });
}

/** `variables` let a Windows process use it. No other process of this machine knows the secret. */
export async function startBridge() {
  const secret = crypto.randomUUID();
  const server = createServer({ noDelay: true }, (socket) => serve(socket, secret)).listen(0, "127.0.0.1");
  await once(server, "listening");
  return {
    variables: { BRIDGE_PORT: String(server.address().port), BRIDGE_SECRET: secret },
    stop: () => server.close(),
  };
}
