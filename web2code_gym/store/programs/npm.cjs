// The npm, npx, pnpm and yarn of a sandbox. What installs goes to the store, and the rest to the real npm.
const { spawnSync } = require("node:child_process");
const fs = require("node:fs");
const path = require("node:path");
const { NPM, Plan, Refusal, readJson, splitSpec, store, workspacesOf } = require("./installer.cjs");

const REAL = path.join(NPM, "bin/npm-cli.js");
const HOME = path.dirname(__dirname);
const ONLINE = Boolean(process.env.WEB2CODE_ONLINE);
const INSTALLING = ["install", "i", "add", "ci", "clean-install", "update", "up", "upgrade"];
const MANAGERS = ["npm", "pnpm", "yarn", "corepack"];
const FOLDER = ["--prefix", "-C", "--dir", "--cwd"];
const MEMBER = ["--workspace", "--filter", "-F"];
const WITH_VALUE = [...FOLDER, ...MEMBER, "--package", "--omit", "--include", "--only", "--registry", "--cache"]
  .concat("--loglevel", "--reporter", "--network-timeout", "--location", "--fetch-timeout", "--fetch-retries");
const VERSIONS = { pnpm: "9.15.0", yarn: "1.22.22" };

// Options and words. From the word at which `ends` says so, the rest is left as it is.
function parse(args, short = {}, ends = () => false) {
  const [options, words, rest] = [new Map(), [], [...args]];
  while (rest.length && rest[0] !== "--" && !ends(words)) {
    const [, flag, value] = /^(-[^=]*)(?:=(.*))?$/.exec(rest[0]) ?? [];
    const [word, name] = [rest.shift(), short[flag] ?? flag];
    if (!flag) words.push(word);
    else options.set(name, [...(options.get(name) ?? []), value ?? (WITH_VALUE.includes(name) ? rest.shift() : "true")]);
  }
  const all = (...names) => names.flatMap((name) => options.get(name) ?? []).filter((each) => each !== "false");
  return { all, has: (...names) => all(...names).length > 0, words, rest };
}

function run(program, args, options = {}) {
  const done = spawnSync(program, args, { stdio: "inherit", ...options });
  if (done.error) throw new Refusal(`${program} can't be run: ${done.error.code}`);
  return done.status ?? 1;
}

const real = (args, cwd) => run(process.execPath, [REAL, ...args], { cwd });

// Within this process, which saves starting a second Node.
function become(args) {
  process.argv = [process.execPath, REAL, ...args];
  require(REAL);
}

function upwards(start, fits) {
  for (let at = start; at !== "/"; at = path.dirname(at)) if (fits(at)) return at;
  return null;
}

const projectAt = (start) => upwards(start, (at) => fs.existsSync(path.join(at, "package.json")));

function membersOf(root, wanted) {
  return workspacesOf(root).filter((folder) =>
    wanted.some((each) => [folder, path.resolve(root, readJson(`${folder}/package.json`).name ?? ".")].includes(path.resolve(root, each))),
  );
}

// With a network, the real npm gets what the store can't meet exactly. Returns whether the store was used.
function fulfil(plan, args, bin) {
  if (ONLINE && (plan.unknown.length || !plan.exact) && real(args) === 0) return false;
  plan.carryOut(bin);
  for (const note of new Set(plan.notes)) console.error(`npm warn ${note}`);
  return true;
}

function install(args, { all, has, words }) {
  const specs = words.slice(1).map(splitSpec);
  const extra = Object.fromEntries(specs.filter(([name]) => !MANAGERS.includes(name)));
  if (has("-g", "--global") || all("--location").includes("global")) {
    fulfil(new Plan(path.join(HOME, "lib"), { extra, manifests: false }), args, path.join(HOME, "bin"));
    return 0;
  }
  const start = path.resolve(all(...FOLDER).at(-1) ?? ".");
  const project = has(...FOLDER) ? start : (projectAt(start) ?? start);
  if (!specs.length && !fs.existsSync(path.join(project, "package.json"))) {
    throw new Refusal(`There is no package.json in ${project}.`);
  }
  const root = upwards(project, (at) => workspacesOf(at).includes(project)) ?? project;
  const omits = has("--production", "--prod") || all("--omit").includes("dev") || all("--only").some((each) => each.startsWith("prod"));
  const asks = all("--include").includes("dev") || args.some((each) => /^--prod(uction)?=false$/.test(each));
  const saves = has("-D", "--save-dev", "--dev") ? "devDependencies" : "dependencies";
  const dev = asks || !(omits || process.env.NODE_ENV === "production");
  const scripts = (...names) => {
    const folders = specs.length || has("--ignore-scripts") ? [] : [...workspacesOf(root), root];
    const due = folders.flatMap((at) => names.filter((name) => readJson(`${at}/package.json`).scripts?.[name]).map((name) => [at, name]));
    return due.every(([at, name]) => real(["run", name], at) === 0);
  };
  if (!scripts("preinstall")) return 1;
  const plan = new Plan(root, { extra, dev });
  if (!fulfil(plan, args)) return 0;
  fs.mkdirSync(path.join(root, "node_modules"), { recursive: true });
  if (specs.length && !has("--no-save")) {
    const file = path.join(membersOf(root, all(...MEMBER))[0] ?? project, "package.json");
    const manifest = readJson(file) ?? {};
    for (const name of Object.keys(extra)) {
      const version = plan.visible(root, name)?.version;
      const section = manifest.devDependencies?.[name] ? "devDependencies" : saves;
      const spec = extra[name].includes(":") ? extra[name] : `^${version}`;
      if (version) manifest[section] = { ...manifest[section], [name]: spec };
    }
    fs.writeFileSync(file, JSON.stringify(manifest, null, 2) + "\n");
  }
  console.log(`added ${plan.placed.size} packages`);
  return scripts("install", "postinstall", "prepare") ? 0 : 1;
}

function npx(args) {
  const { all, words, rest } = parse(args, { "-p": "--package", "-w": "--workspace" }, (words) => words.length > 0);
  if (!words.length && rest[0] === "--") words.push(...rest.splice(0, 2).slice(1));
  if (!words.length || all(...MEMBER, "-c", "--call").length) return become(["exec", ...args]);
  const [name, wanted] = splitSpec(words[0]);
  if (MANAGERS.includes(name)) return run(name, rest);
  const start = path.resolve(all(...FOLDER).at(-1) ?? ".");
  const programOf = (at) => {
    const { bin } = readJson(path.join(at, "node_modules", name, "package.json")) ?? {};
    const names = typeof bin === "object" && !(path.basename(name) in bin) ? Object.keys(bin) : [path.basename(name)];
    const own = name.startsWith("@") && !bin ? [] : names;
    return own.map((each) => path.join(at, "node_modules/.bin", each)).find(fs.existsSync);
  };
  let folder = wanted === "latest" && upwards(start, programOf);
  if (!folder) {
    const provider = [...store].find(([, versions]) => [...versions.values()].some(({ bin }) => bin?.[name]));
    const packages = all("--package").map(splitSpec);
    const extra = Object.fromEntries(packages.length ? packages : [[store.has(name) ? name : (provider?.[0] ?? name), wanted]]);
    folder = fs.mkdtempSync(path.join(HOME, "npx-"));
    const specs = Object.entries(extra).map((each) => each.join("@"));
    fulfil(new Plan(folder, { extra, manifests: false }), ["install", "--prefix", folder, ...specs]);
  }
  if (!programOf(folder)) throw new Refusal(`${name} has no program to run.`);
  const PATH = `${folder}/node_modules/.bin:${process.env.PATH}`;
  return run(programOf(folder), rest, { env: { ...process.env, PATH } });
}

const withoutDashes = (rest) => rest.filter((_, at) => at !== rest.indexOf("--"));

function create([initializer, ...rest]) {
  return npx([initializer.replace(/^(@[^/@]+\/)?/, "$1create-"), ...withoutDashes(rest)]);
}

function npm(args) {
  const parsed = parse(args, { "-w": "--workspace" });
  const [command, second] = parsed.words;
  const others = args.filter((_, at) => at !== args.indexOf(command));
  if (INSTALLING.includes(command)) return install(args, parsed);
  if (["exec", "x"].includes(command)) return npx(withoutDashes(others));
  if (["create", "init"].includes(command) && second) return create(args.slice(args.indexOf(second)));
  // The store's native packages are built already, and could not be built here.
  if (["rebuild", "audit", "prune", "dedupe"].includes(command) && !ONLINE) return 0;
  return become(args);
}

// pnpm and yarn, in npm's words.
function other(manager, args) {
  const leading = ["run", "workspace", "global"];
  const ends = (words) => words.length > 0 && !leading.includes(words.at(-1)) && words.at(-2) !== "workspace";
  const { all, has, words, rest } = parse(args, {}, ends);
  if (!words.length && has("-v", "--version")) return console.log(VERSIONS[manager]);
  process.chdir(all(...FOLDER).at(-1) ?? ".");
  const named = [...all(...MEMBER), ...(words[0] === "workspace" ? words.splice(0, 2).slice(1) : [])];
  const command = words.at(-1) ?? "install";
  if (words[0] !== "run" && INSTALLING.includes(command)) {
    const flags = [words[0] === "global" && "-g", has("--production", "--prod") && "--omit=dev"].filter(Boolean);
    const passed = rest.filter((each) => !["-w", "-W", "-r"].includes(each));
    return npm(["install", ...flags, ...named.map((each) => `--workspace=${each}`), ...passed]);
  }
  const project = projectAt(process.cwd()) ?? process.cwd();
  const recursive = has("-r", "--recursive");
  const folders = named.length ? membersOf(project, named) : recursive ? workspacesOf(project) : [project];
  if (!folders.length) throw new Refusal(`No workspace of ${project} matches.`);
  const script = (at) => readJson(path.join(at, "package.json"))?.scripts?.[command];
  if (folders.some(script) || command === "start") {
    const words = ["run", command, "--", ...withoutDashes(rest)];
    if (folders.length === 1) return process.chdir(folders[0]), become(words);
    const joined = has("--parallel") ? '(cd "$at" && npm "$@") & done; wait' : '(cd "$at" && npm "$@") || exit; done';
    const env = { ...process.env, FOLDERS: folders.filter(script).join("\n") };
    return run("bash", ["-c", `IFS=$'\\n'; for at in $FOLDERS; do ${joined}`, manager, ...words], { env });
  }
  if (named.length) process.chdir(folders[0]);
  if (["exec", "dlx"].includes(command)) return npx(rest);
  if (command === "create") return create(rest);
  if (command === "init") return become(["init", "--yes"]);
  if (["config", "set", "rebuild", "approve-builds"].includes(command)) return 0;
  return npx([command, ...rest]);
}

const [manager, ...args] = process.argv.slice(2);
try {
  const known = { npm, npx, corepack: () => (MANAGERS.includes(args[0]) ? run(args[0], args.slice(1)) : 0) };
  const status = manager in known ? known[manager](args) : other(manager, args);
  if (status) process.exitCode = status;
} catch (error) {
  console.error(`${manager} error ${error instanceof Refusal || error.code ? error.message : error.stack}`);
  process.exitCode = 1;
}
