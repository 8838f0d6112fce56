// Fills node_modules from the store, laid out as npm would. It plans first, so a refusal changes nothing.
// As a program, it installs one NAME@VERSION into the current folder.
const fs = require("node:fs");
const path = require("node:path");

const NPM = path.join(process.execPath, "../../lib/node_modules/npm");
const semver = require(path.join(NPM, "node_modules/semver"));
// Templates list these, and no site needs them to run.
const UNNEEDED =
  /eslint|^(globals|prettier|vitest|jest|jsdom|supertest|mocha|chai|cypress|husky|lint-staged)$|^@(types|testing-library|vitest|playwright)\//;
const DEEPEST = 12;

class Refusal extends Error {}

function readJson(file) {
  if (!fs.existsSync(file)) return null;
  try {
    return JSON.parse(fs.readFileSync(file, "utf8").replace(/^\uFEFF/, ""));
  } catch (error) {
    throw new Refusal(`${file} is not valid JSON: ${error.message}`);
  }
}

const store = new Map();
for (const folder of process.env.WEB2CODE_NPM.split(":")) {
  for (const [name, versions] of Object.entries(readJson(path.join(folder, "index.json")))) {
    if (!store.has(name)) store.set(name, new Map());
    for (const [version, entry] of Object.entries(versions)) {
      store.get(name).set(version, { ...entry, name, version, source: path.join(folder, `${name}@${version}`) });
    }
  }
}

// A tag such as "latest" stands for any version.
const rangeOf = (wanted) => semver.validRange(wanted, true) ?? (/^[\w.-]+$/.test(wanted) ? "*" : null);
const fits = (version, range) => range === "*" || semver.satisfies(version, range, true);

function unaliased(name, wanted) {
  const alias = /^npm:(@?[^@]+)(?:@(.*))?$/.exec(wanted);
  return alias ? [alias[1], alias[2] ?? "*"] : [name, wanted];
}

// The newest that fits. Failing that, the nearest, and of two equally near the newer.
function choose(name, range) {
  const all = [...(store.get(name)?.values() ?? [])].sort((a, b) => semver.rcompare(a.version, b.version));
  const running = all.filter((each) => semver.satisfies(process.version, each.engines?.node ?? "*"));
  const usable = running.length ? running : all;
  const least = semver.minVersion(range) ?? semver.parse("0.0.0");
  const distance = ({ version }) =>
    1e6 * Math.abs(semver.major(version) - least.major) + Math.abs(semver.minor(version) - least.minor);
  return usable.find((each) => fits(each.version, range)) ?? usable.sort((a, b) => distance(a) - distance(b))[0];
}

// The folders that a project lists as its workspaces.
function workspacesOf(root) {
  const listed = readJson(path.join(root, "package.json"))?.workspaces;
  const yaml = path.join(root, "pnpm-workspace.yaml");
  const patterns = fs.existsSync(yaml)
    ? [...fs.readFileSync(yaml, "utf8").matchAll(/^\s*-\s*["']?([^\s"']+)/gm)].map((each) => each[1])
    : (listed?.packages ?? listed ?? []);
  const folders = patterns.flatMap((pattern) => {
    const parent = path.join(root, pattern.replace(/\*+$/, ""));
    if (!pattern.endsWith("*") || !fs.existsSync(parent)) return [path.resolve(parent)];
    return fs.readdirSync(parent).map((name) => path.join(parent, name));
  });
  return folders.filter((each) => each !== root && fs.existsSync(path.join(each, "package.json")));
}

class Plan {
  // `extra` is wanted beside the package.json of `root`.
  constructor(root, { extra = {}, dev = true, manifests = true } = {}) {
    Object.assign(this, { root, dev, placed: new Map(), notes: [], unknown: [], exact: true, seen: new Set() });
    this.queue = [];
    const members = manifests ? workspacesOf(root) : [];
    for (const member of members) {
      this.link(root, readJson(path.join(member, "package.json")).name ?? path.basename(member), member);
    }
    this.addProject(root, { ...(manifests ? this.listedBy(root) : {}), ...extra });
    for (const member of members) this.addProject(member, this.listedBy(member));
    for (const { folder, entry } of this.queue) this.addNeeds(folder, entry);
  }

  listedBy(folder) {
    const { dependencies, devDependencies, optionalDependencies = {} } = readJson(path.join(folder, "package.json")) ?? {};
    const optional = Object.entries(optionalDependencies).filter(([name]) => store.has(name));
    return { ...Object.fromEntries(optional), ...(this.dev && devDependencies), ...dependencies };
  }

  addProject(folder, wanted) {
    if (this.seen.has(folder)) return;
    this.seen.add(folder);
    for (const [alias, spec] of Object.entries(wanted)) {
      const local = /^(?:file:|link:|(?=\.{1,2}\/))(.*)/.exec(spec);
      if (local && fs.existsSync(path.resolve(folder, local[1], "package.json"))) {
        const target = path.resolve(folder, local[1]);
        this.link(folder, alias, target);
        // As in npm, a folder outside the project has to install its own packages.
        if (target.startsWith(`${this.root}/`)) this.addProject(target, this.listedBy(target));
      } else if (!this.visible(folder, alias)?.target) {
        this.addListed(folder, alias, ...unaliased(alias, String(spec)));
      }
    }
  }

  addListed(folder, alias, name, wanted) {
    const range = rangeOf(wanted);
    const present = this.visible(folder, alias);
    if (present && (!range || fits(present.version, range))) return;
    const entry = range && choose(name, range);
    if (!entry && UNNEEDED.test(name)) return this.notes.push(`${name} is left out. A site runs without it.`);
    if (!entry) return this.unknown.push(range ? name : `${name} (${wanted})`);
    if (!fits(entry.version, range)) {
      this.exact = false;
      this.notes.push(`${name}@${wanted} is not available. ${entry.version} is installed in its place.`);
    }
    if (present?.version !== entry.version) this.place(folder, alias, entry, present);
  }

  addNeeds(folder, entry) {
    const { dependencies, optionalDependencies = {}, peerDependencies = {}, peerDependenciesMeta = {} } = entry;
    const peers = Object.entries(peerDependencies).filter(([name]) => !peerDependenciesMeta[name]?.optional);
    const needs = { ...Object.fromEntries(peers), ...dependencies, ...optionalDependencies };
    for (const [alias, spec] of Object.entries(needs)) {
      const [name, wanted] = unaliased(alias, spec);
      const [range, present] = [rangeOf(wanted) ?? "*", this.visible(folder, alias)];
      // A peer is shared, whatever its version: two Reacts would break any page.
      if (present && (present.target || alias in peerDependencies || fits(present.version, range))) continue;
      const chosen = choose(name, range);
      if (alias in optionalDependencies && !(chosen && fits(chosen.version, range))) continue;
      if (!chosen) this.unknown.push(`${name} (which ${entry.name} needs)`);
      else if (chosen.version !== present?.version) this.place(folder, alias, chosen, present);
    }
  }

  // What `require(name)` would find from `folder`.
  visible(folder, name) {
    for (let at = folder; at.startsWith(this.root); at = path.dirname(at)) {
      const place = path.join(at, "node_modules", name);
      if (this.placed.has(place)) return this.placed.get(place);
      const there = this.placed.get(at)?.source ? null : readJson(path.join(place, "package.json"));
      if (there) return { version: there.version };
      if (at === this.root) break;
    }
    return null;
  }

  // As high as it can stand without hiding another version.
  place(folder, name, entry, present) {
    const place = path.join(present ? folder : this.root, "node_modules", name);
    if (place.split("node_modules").length > DEEPEST) return;
    this.placed.set(place, entry);
    this.queue.push({ folder: place, entry });
  }

  link(folder, name, target) {
    this.placed.set(path.join(folder, "node_modules", name), { ...readJson(path.join(target, "package.json")), name, target });
  }

  carryOut(bin) {
    if (this.unknown.length) {
      throw new Refusal(
        `Not available: ${[...new Set(this.unknown)].join(", ")}. Nothing was installed. ` +
          "Only the packages that the task's instructions list can be installed, so do without these.",
      );
    }
    for (const [place, entry] of this.placed) {
      fs.rmSync(place, { recursive: true, force: true });
      fs.mkdirSync(path.dirname(place), { recursive: true });
      if (entry.target) fs.symlinkSync(entry.target, place);
      else copy(entry.source, place);
      const programs = bin ?? path.join(place.slice(0, place.lastIndexOf("/node_modules/")), "node_modules/.bin");
      const named = typeof entry.bin === "string" ? { [path.basename(entry.name)]: entry.bin } : (entry.bin ?? {});
      for (const [name, file] of Object.entries(named)) expose(path.join(place, file), path.join(programs, name));
    }
  }
}

// Links would save the copying, but Node follows them and would then not find the site's own peers.
function copy(from, to) {
  fs.mkdirSync(to);
  for (const each of fs.readdirSync(from, { withFileTypes: true })) {
    (each.isDirectory() ? copy : fs.copyFileSync)(`${from}/${each.name}`, `${to}/${each.name}`);
  }
}

function expose(file, link) {
  if (!fs.existsSync(file)) return;
  fs.chmodSync(file, 0o755);
  fs.mkdirSync(path.dirname(link), { recursive: true });
  fs.rmSync(link, { force: true });
  fs.symlinkSync(path.relative(path.dirname(link), file), link);
}

function splitSpec(spec) {
  const [, name, wanted] = /^(.[^@]*)(?:@(.*))?$/.exec(spec);
  return [name, wanted || "latest"];
}

module.exports = { NPM, Plan, Refusal, readJson, splitSpec, store, workspacesOf };

if (require.main === module) {
  const [name, version] = splitSpec(process.argv[2]);
  const plan = new Plan(process.cwd(), { manifests: false });
  plan.place(plan.root, name, store.get(name).get(version));
  for (const { folder, entry } of plan.queue) plan.addNeeds(folder, entry);
  plan.carryOut();
}
