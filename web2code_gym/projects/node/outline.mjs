// Parses a source file into the facts that bugs are made from. outline.py says what each holds.
import { parse as parseScript, parseExpression } from "@babel/parser";
import { parse as parseTemplate } from "@vue/compiler-dom";
import { parse as parsePage } from "parse5";
import postcss from "postcss";

// Components that hand their attributes on to an element.
const LINKS = /^(Link|NavLink|RouterLink|router-link)$/;
const UNDRAWN = /^(html|head|title|meta|link|base|script|style|template|slot|noscript)$/;
const SVG_PARTS = /^(path|g|defs|rect|circle|ellipse|line|polyline|polygon|clipPath|mask|stop|use|\w+Gradient)$/;
const FUNCTIONS = /Function(Declaration|Expression)$|^(Object|Class)Method$/;
const NOT_VALUES = /^(Import|ExportAll)|^TS(?!As|Satisfies|NonNull)/;

export function outline(path, text) {
  const found = { elements: [], texts: [], strings: [], logic: [], rules: [], declarations: [], marks: [] };
  const lines = [0, ...[...text.matchAll(/\n/g)].map((match) => match.index + 1)];
  const lineOf = (offset) => {
    let [low, high] = [0, lines.length];
    while (high - low > 1) lines[(low + high) >> 1] <= offset ? (low = (low + high) >> 1) : (high = (low + high) >> 1);
    return low + 1;
  };
  const place = (offset) => `${path}:${lineOf(offset)}`;

  // Returns what its children lie in.
  function element(tag, [start, end], isComponent, parent) {
    const stamped = isComponent ? LINKS.test(tag) : !UNDRAWN.test(tag) && !SVG_PARTS.test(tag);
    const anchor = stamped ? place(start) : parent.anchor;
    if (stamped) found.marks.push([start + 1 + tag.length, ` data-source="${anchor.replace(/["&]/g, "_")}"`]);
    const own = { tag, start, end, anchor, parent: parent.index ?? null, component: isComponent, attributes: [] };
    return { anchor, index: found.elements.push(own) - 1, attributes: own.attributes };
  }

  function words(start, end, { anchor }) {
    const raw = text.slice(start, end);
    if (raw.trim()) found.texts.push({ start: end - raw.trimStart().length, end: start + raw.trimEnd().length, anchor });
  }

  function script(root, shift, outer) {
    const span = (node) => [node.start + shift, node.end + shift];
    const note = (kind, node, within, ...parts) => {
      const [start, end] = span(node);
      found.logic.push({ kind, start, end, anchor: within.anchor, parts: parts.map(span) });
    };
    const string = (start, end, { anchor, attribute }) => found.strings.push({ start, end, anchor, attribute });
    (function walk(node, within) {
      if (NOT_VALUES.test(node.type) || node.type === "CallExpression" && node.callee.type === "Import") return;
      const [start, end] = span(node);
      if (FUNCTIONS.test(node.type) && !outer.inTemplate) {
        within = { anchor: `${place(start)}()`, index: within.index };
        const [first, last] = span(node.body), call = `globalThis.__ran?.(${JSON.stringify(within.anchor)})`;
        const after = node.body.directives?.at(-1);
        if (node.body.type === "BlockStatement") found.marks.push([after ? span(after)[1] : first + 1, `;${call};`]);
        else found.marks.push([first, `(${call},`], [last, ")"]);
      }
      switch (node.type) {
        case "JSXElement": {
          const tag = text.slice(...span(node.openingElement.name));
          within = element(tag, [start, end], !/^[a-z][\w-]*$/.test(tag), within);
          for (const each of node.openingElement.attributes) {
            if (!each.name) continue;
            const name = text.slice(...span(each.name)), [first, last] = span(each);
            const value = each.value && [span(each.value)[0] + 1, last - 1];
            within.attributes.push({ name, start: first, end: last, value, code: !!value && !("value" in each.value) });
            if (each.value) walk(each.value, { ...within, index: null, attribute: name });
          }
          // An element in an expression has no siblings: removed or doubled, it would not parse.
          return node.children.forEach((child) => walk(child, child.type === "JSXExpressionContainer" ? { ...within, index: null } : within));
        }
        case "JSXText": return words(start, end, within);
        case "StringLiteral": return string(start + 1, end - 1, within);
        case "TemplateElement": return string(start, end, within);
        case "BooleanLiteral": return note("boolean", node, within);
        case "NumericLiteral": return note("number", node, within);
        case "UnaryExpression": node.operator === "!" && note("not", node, within, node.argument); break;
        case "BinaryExpression":
        case "LogicalExpression": note("operator", node, within, node.left, node.right); break;
        case "IfStatement": note("condition", node.test, within); break;
        case "ConditionalExpression": note("choice", node, within, node.consequent, node.alternate); break;
        case "ExpressionStatement": note("statement", node, within); break;
        case "CallExpression": node.callee.property && note("method", node.callee.property, within); break;
        case "AssignmentPattern": node.right.type === "StringLiteral" && note("default", node.right, within, node.left); break;
      }
      for (const [key, value] of Object.entries(node)) {
        if (key.endsWith("Comments") || (key === "source" && value?.type)) continue;
        for (const child of [value].flat()) if (child?.type) walk(child, within);
      }
    })(root, outer);
  }

  function program(start, end, lang) {
    const plugins = [...(/^[mc]?ts/.test(lang) ? ["typescript"] : []), ...(/ts$/.test(lang) ? [] : ["jsx"])];
    script(parseScript(text.slice(start, end), { sourceType: "unambiguous", plugins }).program, start, { anchor: null });
  }

  function stylesheet(start, end) {
    const css = text.slice(start, end), shift = start + css.startsWith("\ufeff");
    const selectorOf = (node) => {
      if (!node || node.type === "root") return "";
      const outer = selectorOf(node.parent);
      if (node.type !== "rule") return node.name === "utility" ? `.${node.params}` : outer;
      if (!outer) return node.selector;
      return node.selector.includes("&") ? node.selector.replaceAll("&", `:is(${outer})`) : `:is(${outer}) :is(${node.selector})`;
    };
    postcss.parse(css).walk((node) => {
      if (node.type === "comment" || !node.source.end) return;
      const [first, last] = [node.source.start.offset + shift, node.source.end.offset + shift];
      const selector = selectorOf(node), name = node.prop ?? node.name;
      const media = !!(function within(each) { return each && (each.name === "media" || within(each.parent)); })(node);
      const part = (wanted, from) => ((at) => (at < 0 || at > last ? null : [at, at + wanted.length]))(text.indexOf(wanted, from));
      const value = node.type === "rule" ? part(node.selector, first) : part(node.value ?? node.params, first + name.length);
      if (!value) return;
      if (node.type === "decl") found.declarations.push({ name, start: first, end: last, value, selector, media });
      else if (name === "apply") found.strings.push({ start: value[0], end: value[1], anchor: null, attribute: "class", selector });
      else {
        const held = node.nodes?.map(selectorOf).filter(Boolean).slice(0, 8).join(", ");
        found.rules.push({ name: name ?? "", start: first, end: last, value, selector: selector || held || "" });
      }
    });
  }

  // A part in a language that these parsers don't read, such as Sass, offers no bugs.
  function tried(read) {
    const counts = Object.values(found).map((list) => list.length);
    try {
      read();
    } catch (error) {
      if (error instanceof TypeError) throw error;
      Object.values(found).forEach((list, at) => (list.length = counts[at]));
    }
  }

  function template(node, parent) {
    const span = ({ loc }) => [loc.start.offset, loc.end.offset];
    const code = (exp, within) =>
      tried(() => script(parseExpression(text.slice(...span(exp)), { plugins: ["typescript"] }), span(exp)[0], { ...within, inTemplate: true }));
    if (node.type === 2) return words(...span(node), parent);
    if (node.type === 5) return code(node.content, parent);
    if (node.type !== 1) return;
    const within = element(node.tag, span(node), node.tagType === 1, parent);
    for (const each of node.props) {
      const [start, end] = span(each), name = each.rawName ?? each.name, quoted = each.value && /["']/.test(text[end - 1]);
      const value = each.exp ? span(each.exp) : quoted ? [span(each.value)[0] + 1, end - 1] : null;
      within.attributes.push({ name, start, end, value, code: !!each.exp });
      const attribute = name.replace(/^(v-bind)?:/, "");
      if (each.exp) code(each.exp, { ...within, attribute });
      else if (value) found.strings.push({ start: value[0], end: value[1], anchor: within.anchor, attribute });
    }
    node.children.forEach((child) => template(child, within));
  }

  function page(node, parent) {
    const at = node.sourceCodeLocation, inner = node.childNodes?.[0]?.sourceCodeLocation;
    const attribute = (name) => node.attrs.find((each) => each.name === name)?.value;
    if (node.nodeName === "#text") return at && parent.anchor && words(at.startOffset, at.endOffset, parent);
    if (node.nodeName === "style") return inner && tried(() => stylesheet(inner.startOffset, inner.endOffset));
    if (node.nodeName === "script") {
      return inner && /^(module|text\/javascript|)$/.test(attribute("type") ?? "") && tried(() => program(inner.startOffset, inner.endOffset, "js"));
    }
    // The parser repeats a misnested element, under the place of the first.
    if (at?.startTag && at.startOffset > (found.elements.at(-1)?.start ?? -1)) {
      parent = element(node.tagName, [at.startOffset, at.endOffset], false, parent);
      for (const [name, { startOffset: start, endOffset: end }] of Object.entries(at.attrs ?? {})) {
        const quote = text.slice(start, end).search(/["']/), value = quote > 0 ? [start + quote + 1, end - 1] : null;
        parent.attributes.push({ name, start, end, value, code: false });
        if (value) found.strings.push({ start: value[0], end: value[1], anchor: parent.anchor, attribute: name });
      }
    }
    node.childNodes?.forEach((child) => page(child, parent));
  }

  function component() {
    for (const block of parseTemplate(text, { parseMode: "sfc" }).children) {
      const lang = block.props?.find((each) => each.name === "lang")?.value?.content;
      const { start, end } = block.innerLoc ?? {};
      if (block.tag === "template" && !lang) block.children.forEach((child) => template(child, { anchor: null }));
      else if (block.tag === "script" && start) tried(() => program(start.offset, end.offset, lang ?? "js"));
      else if (block.tag === "style" && start) tried(() => stylesheet(start.offset, end.offset));
    }
  }

  const suffix = path.split(".").at(-1).toLowerCase();
  tried(() => {
    if (suffix === "vue") component();
    else if (/^html?$/.test(suffix)) page(parsePage(text.replace(/^\ufeff/, " "), { sourceCodeLocationInfo: true }), { anchor: null });
    else if (/^(css|scss|less)$/.test(suffix)) stylesheet(0, text.length);
    else if (/^[mc]?[jt]sx?$/.test(suffix)) program(0, text.length, suffix);
  });
  return found;
}

// The same code, in which each element names its line and each function reports that it ran.
export function stamped(path, text) {
  let [done, result] = [0, ""];
  for (const [offset, mark] of outline(path, text).marks.sort((a, b) => a[0] - b[0])) {
    result += text.slice(done, offset) + mark;
    done = offset;
  }
  return result + text.slice(done);
}

export const unstamped = (text) => text.replace(/ data-source="[^"]*"|;globalThis\.__ran\?\.\("[^"]*"\);/g, "");
