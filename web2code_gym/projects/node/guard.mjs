// A stylesheet can name a script for the build to run, as Tailwind's @plugin does. The builder serves many
// episodes, so it runs only the project's files that it started with, which no policy can change.
import fs from "node:fs";
import Module from "node:module";
import path from "node:path";
import { fileURLToPath } from "node:url";
import vm from "node:vm";

let project, trusted;

function check(file) {
  const name = path.relative(project, file);
  // Vite runs its config from a copy.
  const isCopy = /^node_modules\/\.vite-temp\/|^vite\.config\.\w+\.timestamp-/.test(name);
  if (!name.startsWith("../") && !isCopy && !trusted.includes(name)) throw new Error(`The build may not run ${name}.`);
}

export function forbidRunning(folder) {
  const under = (name) =>
    fs.readdirSync(path.join(folder, name), { withFileTypes: true }).flatMap((each) => (each.isDirectory() ? under : String)(path.join(name, each.name)));
  initialize([folder, under(".")]);
  Module.register(import.meta.url, { data: [project, trusted] });
  const { _compile } = Module.prototype, { runInThisContext } = vm;
  Module.prototype._compile = function (code, file, ...rest) {
    return check(file), _compile.call(this, code, file, ...rest);
  };
  vm.runInThisContext = (code, options) => (options?.filename && check(options.filename), runInThisContext(code, options));
  Module.syncBuiltinESMExports();
}

// Node's hooks for ES modules, which run in a thread of their own.
export function initialize(data) {
  [project, trusted] = data;
}

export function load(url, context, next) {
  if (url.startsWith("data:")) throw new Error("The build may not run a data: URL.");
  if (url.startsWith("file:")) check(fileURLToPath(url));
  return next(url, context);
}
