// Runs in the sandbox, and answers each line of JSON with one. builder.py is the other end.
import fs from "node:fs";
import net from "node:net";
import path from "node:path";
import readline from "node:readline";
import { forbidRunning } from "./guard.mjs";
import { outline, stamped, unstamped } from "./outline.mjs";

const packages = process.argv[2];
const sources = new Map();
let vite;

// Vite writes to node_modules, so that is a folder of links.
if (packages) {
  fs.mkdirSync("node_modules");
  for (const name of fs.readdirSync(packages)) fs.symlinkSync(path.join(packages, name), path.join("node_modules", name));
}
forbidRunning(process.cwd());

function write(changes) {
  for (const [name, data] of Object.entries(changes).filter(([, data]) => data === null)) {
    sources.delete(name);
    fs.rmSync(name);
    for (let folder = path.dirname(name); folder !== "." && !fs.readdirSync(folder).length; folder = path.dirname(folder)) fs.rmdirSync(folder);
  }
  for (const [name, data] of Object.entries(changes).filter(([, data]) => data !== null)) {
    const content = "text" in data ? stamped(name, data.text) : Buffer.from(data.bytes, "base64");
    sources.set(name, content);
    fs.mkdirSync(path.dirname(name), { recursive: true });
    fs.writeFileSync(name, content);
  }
}

const requests = {
  stamp: ({ path, text }) => ({ text: stamped(path, text) }),
  outline: ({ path, text }) => outline(path, text),
  async build({ changes }) {
    const known = new Set(sources.keys());
    write(changes);
    vite ??= await (await import("./vite.mjs")).start(process.cwd());
    const names = Object.keys(changes);
    return vite.build([...sources.keys()], names, names.some((name) => known.has(name) !== sources.has(name)));
  },
};

function described(error) {
  const [first = error] = error.errors ?? [], cause = first.detail ?? first;
  const where = cause.loc?.file ?? cause.id ?? first.location?.file ?? "", message = cause.message ?? first.text;
  const heading = where && !message.includes(where) ? `${where}${cause.loc?.line ? `:${cause.loc.line}` : ""}` : "";
  const whole = [heading, message, cause.frame].filter(Boolean).join("\n");
  return unstamped(whole.replace(/\x1b\[[\d;]*m/g, "")).replaceAll(`${process.cwd()}/`, "").replaceAll(packages || "\0", "node_modules");
}

const server = net.createServer({ noDelay: true }, async (line) => {
  server.close();
  for await (const text of readline.createInterface({ input: line })) {
    const request = JSON.parse(text);
    const answer = await (async () => requests[request.do](request))().catch((error) => ({ error: described(error) }));
    line.write(`${JSON.stringify(answer, (_, value) => (typeof value === "string" ? Buffer.from(value).toString() : value))}\n`);
  }
  process.exit();
});
server.listen(0, "127.0.0.1", () => console.log(`Listening on ${server.address().port}.`));
