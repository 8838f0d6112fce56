// The project's own Vite and plugins transform each file that has changed, and esbuild links the results.
import fs from "node:fs";
import path from "node:path";
import { pathToFileURL } from "node:url";
import esbuild from "esbuild";

// These serve a person at a development server, and add to the page or start processes.
const FOR_DEVELOPERS = /devtools|inspect|checker|lint|pwa|mkcert|basic-ssl/;
const STYLESHEET = /\.(css|scss|sass|less|styl|pcss|postcss)($|\?)|&lang\.(css|scss|less)/;
const PLAIN_SCRIPT = /\/node_modules\/[^?]*\.([mc]?js|json)(\?v=\w+)?$/;
const CLIENT = `
  export const updateStyle = (id, css) => document.head.append(Object.assign(document.createElement("style"), { textContent: css }));
  export const removeStyle = () => {}, createHotContext = () => new Proxy({}, { get: () => () => {} }), injectQuery = (url) => url;`;
const MODULE_TAG = /<script\b[^>]*\btype=["']?module\b[^>]*>/gi, SHEET_TAG = /<link\b[^>]*\brel=["']?stylesheet\b[^>]*>/gi;

export async function start(folder) {
  process.env.NODE_ENV = "production";
  const vite = await import(pathToFileURL(path.join(folder, "node_modules/vite/dist/node/index.js")));
  const own = (await vite.loadConfigFromFile({ command: "serve", mode: "production" }, undefined, folder, "silent"))?.config ?? {};
  const flat = async (list) => (await Promise.all(list.map(async (each) => (Array.isArray((each = await each)) ? flat(each) : [each])))).flat();
  const plugins = (await flat(own.plugins ?? [])).filter((each) => each && !FOR_DEVELOPERS.test(each.name));
  const linkedByUs = { name: "web2code", enforce: "post", config: (config) => void (config.optimizeDeps = { noDiscovery: true, include: [] }) };
  const server = await vite.createServer({
    ...own,
    configFile: false,
    mode: "production",
    base: "/",
    logLevel: "silent",
    cacheDir: "/tmp/vite",
    plugins: [...plugins, linkedByUs],
    server: { middlewareMode: true, hmr: false, ws: false, watch: null, preTransformRequests: false, fs: { strict: false } },
  });
  const { root, publicDir } = server.config;
  const fileOf = (url) => decodeURI(url.startsWith("/@fs/") ? url.slice(4) : path.join(root, url)).split("?")[0];
  const transformed = async (url) => (await server.transformRequest(url.replace(/^\/@id\//, "").replace("__x00__", "\0").replace(/([?&])import(&|$)/, "$1").replace(/[?&]$/, ""))).code;
  let [builds, linker, entries, library] = [0];
  const packaged = new Set();

  // Tailwind remembers every class that it has seen for a stylesheet, and an earlier build's would give the answer away.
  const afresh = (url) => (STYLESHEET.test(url) && !url.includes("/node_modules/") ? url.replace(/\?|$/, (mark) => `?build=${builds}${mark && "&"}`) : url);
  const throughVite = (ofPackage) => ({
    name: "vite",
    setup(build) {
      const resolved = (url) => {
        if (/^(https?:)?\/\//.test(url)) return { external: true };
        if (PLAIN_SCRIPT.test(url)) return ofPackage(fs.realpathSync(fileOf(url)));
        // By the name .mjs, esbuild would take a whole package for its default export.
        return { path: url.replace(/[?&]t=\d+/, "").replace(/\.m[jt]s$/, "$&?"), namespace: "vite" };
      };
      build.onResolve({ filter: /^/, namespace: "vite" }, ({ path: url }) => resolved(url));
      build.onResolve({ filter: /^\// }, ({ path: url, kind }) => (kind === "entry-point" ? resolved(url) : undefined));
      build.onResolve({ filter: /\.(css|vue|svg|png)$/ }, async ({ path: name, importer }) => {
        const found = await server.pluginContainer.resolveId(name, importer);
        return found && { path: `/@fs${found.id}`, namespace: "vite" };
      });
      build.onLoad({ filter: /^/, namespace: "vite" }, async ({ path: url }) => ({
        contents: url === "/@vite/client" ? CLIENT : (await transformed(afresh(url))).replace(/[?&]build=\d+/g, ""),
        resolveDir: root,
      }));
      build.onLoad({ filter: /^/, namespace: "package" }, ({ pluginData: file }) => {
        packaged.add(file);
        return { contents: `module.exports = __packages[${JSON.stringify(file)}]()` };
      });
    },
  });
  const define = Object.entries(server.config.define ?? {}).map(([name, value]) => [name, typeof value === "string" ? value : JSON.stringify(value)]);
  const linking = {
    absWorkingDir: root,
    entryNames: "[name]-[hash]",
    outdir: "/@built",
    bundle: true,
    format: "esm",
    write: false,
    logLevel: "silent",
    minifyWhitespace: true,
    legalComments: "none",
    conditions: ["module", "production"],
    define: { ...Object.fromEntries(define.filter(([name]) => /^[\w$.]+$/.test(name))), "process.env.NODE_ENV": '"production"' },
  };
  const byName = ({ outputFiles }) => Object.fromEntries(outputFiles.map((file) => [file.path.slice(1), file.text]));

  // The packages are most of an app's code. In a file of their own, they are linked, sent and compiled once.
  async function linkPackages() {
    const loaders = [...packaged].sort().map((file) => JSON.stringify(file)).map((file) => `${file}: () => require(${file})`);
    const contents = `globalThis.__packages = {${loaders}}`, plugins = [throughVite((file) => ({ path: file }))];
    if (library?.contents === contents) return {};
    const files = byName(await esbuild.build({ ...linking, stdin: { contents, resolveDir: root }, entryNames: "packages-[hash]", plugins }));
    library = { contents, name: Object.keys(files).find((name) => name.endsWith(".js")) };
    return files;
  }

  async function link(wanted) {
    if (entries !== (entries = JSON.stringify(wanted))) {
      await linker?.dispose();
      const entryPoints = wanted.map((url, at) => ({ in: url, out: `entry-${at}` }));
      linker = await esbuild.context({ ...linking, entryPoints, splitting: true, plugins: [throughVite((file) => ({ path: `${file}.cjs`, namespace: "package", pluginData: file }))] });
    }
    packaged.clear();
    return byName(await linker.rebuild());
  }

  async function build(names, changed, reshaped) {
    builds++;
    const graph = server.moduleGraph;
    if (reshaped) graph.invalidateAll();
    for (const name of changed) graph.onFileChange(path.join(folder, name));
    for (const name of names.filter((each) => STYLESHEET.test(each))) fs.utimesSync(name, builds, builds);

    const files = {}, scripts = [];
    for (const file of names.map((name) => path.join(folder, name)).filter((each) => each.endsWith(".html") && each.startsWith(root))) {
      const url = `/${path.relative(root, file)}`;
      let html = (await server.transformIndexHtml(url, fs.readFileSync(file, "utf8"))).replace(/<script[^>]*@vite\/client"><\/script>/, "");
      const linked = (tag, attribute) => {
        const address = new RegExp(`\\b${attribute}=["']?([^"' >]+)`).exec(tag)?.[1];
        const local = address && !/^(\w+:|\/\/)/.test(address) && path.posix.resolve(path.dirname(url), address);
        return local && (local.startsWith("/@id/") || fs.existsSync(fileOf(local))) ? [address, local] : [];
      };
      html = html.replace(MODULE_TAG, (tag) => {
        const [address, local] = linked(tag, "src");
        if (local && !scripts.includes(local)) scripts.push(local);
        return local ? tag.replace(address, `/@built/entry-${scripts.indexOf(local)}.js`) : tag;
      });
      for (const [tag] of html.matchAll(SHEET_TAG)) {
        const [, local] = linked(tag, "href");
        if (local) files[local.slice(1).split("?")[0]] = await transformed(afresh(`${local.split("?")[0]}?direct`));
      }
      files[url.slice(1)] = html;
    }
    const folders = [publicDir, root].filter(Boolean).map((each) => path.relative(folder, each));
    const linked = await link(scripts), named = (_, entry) => Object.keys(linked).find((each) => each.startsWith(`${entry}-`));
    const packages = await linkPackages();
    for (const name in files) files[name] = files[name].replace(/(@built\/entry-\d+)\.js/g, named).replace(MODULE_TAG, (tag) => `<script type="module" src="/${library.name}"></script>${tag}`);
    return { files: { ...files, ...linked }, packages, folders };
  }
  return { build };
}
