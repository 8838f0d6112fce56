// The text of a page. This and controls.js run in a world of our own, out of the page's reach.
const SEAM = "\u0001";
const FAINTEST = 0.2;
const SMALLEST = 6;

const squeeze = (text) => text.replaceAll(SEAM, "").replace(/\s+/g, " ").trim();
const parentOf = (node) => node.assignedSlot ?? node.parentElement ?? node.parentNode?.host ?? null;
const lineage = (node) => {
  const found = [];
  for (let at = node; at; at = parentOf(at)) found.push(at);
  return found;
};
const holds = (outer, inner) => lineage(inner).includes(outer);
const closest = (element, selector) => lineage(element).find((each) => each.matches?.(selector));
const childrenOf = (node) => {
  const assigned = node.assignedNodes?.({ flatten: true });
  return node.shadowRoot?.childNodes ?? (assigned?.length ? assigned : node.childNodes);
};
const alphaOf = (colour) => +(colour.match(/^rgba\(.*,\s*([\d.]+)\)$|\/\s*([\d.]+)\)$/)?.slice(1).find(Boolean) ?? 1);
const paintedThrough = (element) => lineage(element).some((each) => getComputedStyle(each).backgroundClip === "text");

// `text` joins all legible text, and `spans` gives each laid-out element its part of it.
function read() {
  const page = { text: "", runs: [], spans: new Map(), faint: new Set() };
  const visit = (element, opacity) => {
    const style = getComputedStyle(element);
    if (style.display === "none") return;
    opacity *= +style.opacity;
    const edge = style.display === "inline" && element.localName !== "br" ? SEAM : "\n";
    const start = (page.text += edge).length;
    page.spans.set(element, [start, start]);
    const shows = opacity >= FAINTEST && style.visibility === "visible";
    if (!shows) page.faint.add(element);
    const inked = opacity * alphaOf(style.webkitTextFillColor) >= FAINTEST || paintedThrough(element);
    const shut = element.matches("details:not([open])");
    for (const child of element.matches("select, textarea") ? [] : childrenOf(element)) {
      if (shut && child.localName !== "summary") continue;
      if (child.nodeType === Node.ELEMENT_NODE) visit(child, opacity);
      else if (child.nodeType === Node.TEXT_NODE && shows && inked && parseFloat(style.fontSize) >= SMALLEST) {
        page.runs.push({ node: child, element, start: page.text.length });
        page.text += child.data + SEAM;
      }
    }
    page.spans.get(element)[1] = page.text.length;
    page.text += edge;
  };
  if (document.documentElement) visit(document.documentElement, 1);
  page.textOf = (element) => squeeze(page.text.slice(...(page.spans.get(element) ?? [0, 0])));
  return page;
}

// Whole words, whatever their case, their quotation marks and the tags between them.
function patternOf(wanted) {
  const letter = (each) =>
    each === " " ? `[\\s${SEAM}]+`
    : "'‘’".includes(each) ? `['‘’]${SEAM}*`
    : '"“”'.includes(each) ? `["“”]${SEAM}*`
    : `\\u{${each.codePointAt(0).toString(16)}}${SEAM}*`;
  const letters = [...squeeze(wanted)];
  const spaced = (each) => /[\p{N}\p{sc=Latin}\p{sc=Cyrillic}\p{sc=Greek}\p{sc=Arabic}]/u.test(each);
  const body = letters.map(letter).join("").replace(/\u0001\*$/, "");
  const word = "[\\p{L}\\p{N}]";
  return new RegExp(`${spaced(letters[0]) ? `(?<!${word})` : ""}${body}${spaced(letters.at(-1)) ? `(?!${word})` : ""}`, "giu");
}

function occurrences(page, wanted) {
  const found = [];
  let at = 0;
  const runAt = (offset) => {
    while (page.runs[at + 1]?.start <= offset) at++;
    return page.runs[at];
  };
  for (const match of page.text.matchAll(patternOf(wanted))) {
    const [first, last] = [runAt(match.index), runAt(match.index + match[0].length - 1)];
    const range = new Range();
    range.setStart(first.node, match.index - first.start);
    range.setEnd(last.node, match.index + match[0].length - last.start);
    const box = range.getBoundingClientRect();
    if (box.width > 1 && box.height >= SMALLEST) found.push({ range, element: first.element });
    if (found.length === 200) break;
  }
  return found;
}

function isHeading(element) {
  if (closest(element, "h1, h2, h3, h4, h5, h6, [role=heading], legend, caption")) return true;
  const style = getComputedStyle(element);
  const large = parseFloat(style.fontSize) >= 18;
  return !closest(element, "nav, button") && (large || (style.fontWeight >= 600 && style.cursor !== "pointer"));
}

// Scrolls as far as a person could, and returns what undoes that.
function reveal(element, rectangle) {
  const places = lineage(element).map((each) => [each, each.scrollLeft, each.scrollTop]);
  const root = document.documentElement;
  const first = rectangle();
  const top = document.elementFromPoint(first.x + first.width / 2, first.y + first.height / 2);
  const covered = !top || !(holds(top, element) || holds(element, top));
  for (const each of lineage(element)) {
    let style = getComputedStyle(each);
    if (each === root && style.overflow === "visible" && document.body) style = getComputedStyle(document.body);
    const scrolls = (overflow) => (each === root ? /auto|scroll|visible/ : /auto|scroll/).test(overflow);
    const [box, view] = [rectangle(), each === root ? new DOMRect(0, 0, innerWidth, innerHeight) : each.getBoundingClientRect()];
    const by = { behavior: "instant" };
    if (scrolls(style.overflowY) && (covered || box.top < view.top || box.bottom > view.bottom)) {
      by.top = box.y + box.height / 2 - view.y - view.height / 2;
    }
    if (scrolls(style.overflowX) && (box.left < view.left || box.right > view.right)) {
      by.left = box.x + box.width / 2 - view.x - view.width / 2;
    }
    (each === root ? window : each).scrollBy(by);
  }
  return () => places.forEach(([each, left, top]) => each.scrollTo({ left, top, behavior: "instant" }));
}

let sightings = [];
let undo = [];

function sight({ name, role, row, landmark }) {
  const page = read();
  const inPlace = placeTest(page, row, landmark);
  sightings = occurrences(page, name).filter(({ element }) => inPlace(element) && (role !== "heading" || isHeading(element)));
  return sightings.length;
}

// Whether text shows is decided by two pictures of it: as it is, and veiled.
function frame(index) {
  const { range, element } = sightings[index];
  undo.push(reveal(element, () => range.getBoundingClientRect()));
  const box = range.getBoundingClientRect();
  const [left, top] = [Math.max(0, Math.floor(box.left)), Math.max(0, Math.floor(box.top))];
  const [right, bottom] = [Math.min(innerWidth, Math.ceil(box.right)), Math.min(innerHeight, Math.ceil(box.bottom))];
  const length = [...range.getClientRects()].reduce((most, each) => Math.max(most, each.width), 0);
  const clip = { x: left + scrollX, y: top + scrollY, width: right - left, height: bottom - top };
  return { clip, length, veils: !paintedThrough(element) && !(element instanceof SVGElement) };
}

// Hides the text in these ranges, and returns what undoes that.
function veiled(ranges, elements) {
  const [sheet, trees] = [new CSSStyleSheet(), new Set(elements.map((each) => each.getRootNode()))];
  sheet.replaceSync("::highlight(veil) { color: transparent; -webkit-text-fill-color: transparent }");
  for (const tree of trees) tree.adoptedStyleSheets = [...tree.adoptedStyleSheets, sheet];
  CSS.highlights.set("veil", new Highlight(...ranges));
  return () => {
    CSS.highlights.delete("veil");
    for (const tree of trees) tree.adoptedStyleSheets = tree.adoptedStyleSheets.filter((each) => each !== sheet);
  };
}

function veil(index) {
  undo.push(veiled([sightings[index].range], [sightings[index].element]));
}

function restore() {
  while (undo.length) undo.pop()();
}

const stay = () => (undo = []) && true;

function lines() {
  const page = read();
  const shown = page.runs.filter(({ node, element }) => node.data.trim() && element.getBoundingClientRect().width > 1);
  return shown.slice(0, 2000).map(({ node, element }) => [squeeze(node.data).slice(0, 300), isHeading(element)]);
}

// Returns how many elements the page has.
function calm(maxElements) {
  const { trees, elements } = treesOf(maxElements);
  // A long animation may be a notice's time to stay.
  endAnimations(trees, ({ playState }, endTime) => playState === "running" && endTime <= 1000);
  return elements;
}
