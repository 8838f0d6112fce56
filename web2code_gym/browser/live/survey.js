// Lists what a page lays out, and shows it a screen at a time. It uses reading.js and controls.js.
const MOST_NODES = 12000;
const LONGEST_LABEL = 60;
const DRAWN = "img, svg, canvas, video, iframe, embed, object, progress, meter";
const UNCLIPPED = { left: -Infinity, top: -Infinity, right: Infinity, bottom: Infinity };
const HINTS = ["aria-label", "title", "alt", "name", "type", "id", "class", "data-icon", "href"];

let surveyed = [];
let looks = new Map();

const cut = (one, other) => ({
  left: Math.max(one.left, other.left),
  top: Math.max(one.top, other.top),
  right: Math.min(one.right, other.right),
  bottom: Math.min(one.bottom, other.bottom),
});
const spans = (box, least) => box.right - box.left >= least && box.bottom - box.top >= least;
const painted = (colour) => (alphaOf(colour) > 0.02 ? colour : "");
const rangeOf = (node) => {
  const range = new Range();
  range.selectNodeContents(node);
  return range;
};

function bordersOf(style) {
  const sides = ["Top", "Right", "Bottom", "Left"];
  return sides.map((side) => (parseFloat(style[`border${side}Width`]) ? painted(style[`border${side}Color`]) : ""));
}

// A bar that ::before or ::after paints, as under the current item of a menu.
function barOf(style) {
  const shows = style.content !== "none" && +style.opacity > FAINTEST && style.visibility === "visible";
  const sized = parseFloat(style.width) > 0 && parseFloat(style.height) >= 0 && !/^matrix\(0,/.test(style.transform);
  const fill = painted(style.backgroundColor) || (style.backgroundImage.includes("gradient") ? "gradient" : "");
  return shows && sized ? fill : "";
}

function pictureOf(element, style, extras) {
  if (element.matches("img")) return element.complete && !element.naturalWidth ? "" : "img";
  if (element.matches(DRAWN)) return element.localName;
  if (element.matches("html, body")) return "";
  if (style.backgroundImage.includes("url(") || style.maskImage.includes("url(")) return "background";
  const drawsSign = extras.some((each) => /^"[^"]|url\(/.test(each.content) || each.maskImage.includes("url("));
  return drawsSign && !element.textContent.trim() ? "glyph" : "";
}

function stateOf(element) {
  const says = (name) => element.getAttribute(name);
  const states = {
    checked: element.checked || says("aria-checked") === "true",
    disabled: element.matches(":disabled, [aria-disabled=true], .disabled"),
    current: element.matches("[aria-current]:not([aria-current=false]), [aria-selected=true], [class*=active], [class*=current]"),
    focused: element === document.activeElement,
    invalid: element.matches(":user-invalid"),
  };
  return Object.keys(states).filter((name) => states[name]);
}

function controlOf(page, element, role) {
  const nearby = LABELLED.includes(role) && !element.labels?.length && page.spans.has(element) && nearbyName(page, element, role);
  return {
    labels: [...namesOf(page, element, role), nearby?.length <= LONGEST_LABEL && nearby].filter(Boolean).map((each) => each.slice(0, 200)),
    value: `${element.selectedOptions?.[0]?.label ?? element.value ?? ""}`.slice(0, 200),
    options: [...(element.options ?? [])].slice(0, 300).map((each) => each.label.slice(0, 200)),
  };
}

// In document order, each element before what it holds. Boxes are as if nothing were scrolled.
function survey() {
  const [page, nodes, root] = [read(), [], document.documentElement];
  [surveyed, looks] = [[], new Map()];
  const placed = (box, { x, y }) => ({ left: box.left + x, top: box.top + y, right: box.right + x, bottom: box.bottom + y });
  const add = (source, box, fields) => {
    const sides = [box.left, box.top, box.right - box.left, box.bottom - box.top];
    surveyed.push(source);
    return nodes.push({ box: sides.map(Math.round), ...fields }) - 1;
  };
  const visit = (element, outer) => {
    const style = getComputedStyle(element);
    if (style.display === "none" || nodes.length >= MOST_NODES) return false;
    const [seen, at] = [element.getBoundingClientRect(), { ...outer }];
    const floats = /absolute|fixed/.test(style.position);
    if (style.position === "fixed") Object.assign(at, { x: 0, y: 0, clip: new DOMRect(0, 0, innerWidth, innerHeight) });
    else if (floats) at.clip = outer.anchorClip;
    // What lies below the window may fade in once it is scrolled to. The pictures will tell.
    const waits = !floats && seen.top > 0.7 * innerHeight;
    if (!waits) at.opacity *= +style.opacity;
    const late = waits && (+style.opacity < 1 || (style.visibility !== "visible" && outer.shows));
    at.late = outer.late || late;
    at.shows = style.visibility === "visible" || (at.late && outer.shows && !floats);
    if (at.opacity < FAINTEST && !element.matches("[type=checkbox], [type=radio]")) return false;

    const box = placed(seen, at);
    const inView = at.shows && spans(cut(box, at.clip), 4);
    const extras = ["::before", "::after"].map((part) => getComputedStyle(element, part)).filter((each) => each.content !== "none");
    const role = element === root || element === document.body ? null : roleOf(element);
    const picture = inView && !LABELLED.includes(role) ? pictureOf(element, style, extras) : "";
    const fill = painted(style.backgroundColor);
    const gradient = style.backgroundImage.match(/gradient.*?(rgba?\([^)]*\))/)?.[1];
    const blank = element.matches("input, select, textarea") || !element.textContent.trim();
    const index = add(element, box, {
      parent: outer.parent,
      tag: element.localName,
      role: role ?? "",
      aria: element.getAttribute("role") ?? "",
      hints: HINTS.map((name) => (element.getAttribute(name) ?? "").slice(0, 120)).join(" ").trim(),
      position: style.position,
      picture,
      fill: gradient ?? fill,
      borders: bordersOf(style),
      marks: [style.boxShadow, style.textDecorationLine, ...extras.map(barOf)].filter((each) => each && each !== "none").join(),
      opacity: +style.opacity,
      states: stateOf(element),
      leaf: inView && (!!picture || (blank && !!role)),
      late: at.late,
      ...(role ? controlOf(page, element, role) : {}),
    });
    at.parent = index;
    if (style.display !== "inline" && style.display !== "contents") {
      at.block = index;
      if (element !== root && element !== document.body) {
        const scrolls = (overflow) => /auto|scroll/.test(overflow) && spans(cut(box, at.clip), 8);
        const bounds = { ...(style.overflowX === "visible" && style.overflowY === "visible" ? UNCLIPPED : box) };
        at.clip = cut(at.clip, bounds);
        if (scrolls(style.overflowX)) at.clip.right = Infinity;
        if (scrolls(style.overflowY)) at.clip.bottom = Infinity;
        if (scrolls(style.overflowX)) at.x += element.scrollLeft;
        if (scrolls(style.overflowY)) at.y += element.scrollTop;
      }
    }
    if (style.position !== "static" || style.transform !== "none") at.anchorClip = at.clip;

    let holdsAny = nodes[index].leaf;
    const size = parseFloat(style.fontSize);
    const inked = alphaOf(style.webkitTextFillColor) >= FAINTEST || paintedThrough(element);
    const shut = element.matches("details:not([open])");
    for (const child of element.matches("select, textarea") ? [] : childrenOf(element)) {
      if (shut && child.localName !== "summary") continue;
      if (child.nodeType === Node.ELEMENT_NODE) {
        if (!(element instanceof SVGElement) || child.textContent.trim()) holdsAny = visit(child, at) || holdsAny;
      } else if (child.nodeType === Node.TEXT_NODE && child.data.trim() && at.shows && inked && size >= SMALLEST) {
        const area = cut(placed(rangeOf(child).getBoundingClientRect(), at), at.clip);
        if (area.right - area.left < 2 || area.bottom - area.top < SMALLEST || nodes.length >= MOST_NODES) continue;
        add(child, area, {
          parent: index,
          text: child.data.replace(/\s+/g, " ").slice(0, 3000).toWellFormed(),
          block: at.block,
          size,
          weight: +style.fontWeight,
          colour: style.webkitTextFillColor,
          mono: /mono|courier|consolas|menlo/i.test(style.fontFamily),
          leaf: true,
          late: at.late,
        });
        holdsAny = true;
      }
    }
    // A plain shape, such as a bar of a chart.
    if (!holdsAny && inView && blank && (fill || gradient) && !element.matches("html, body")) holdsAny = nodes[index].leaf = true;
    if (!holdsAny && element !== root) nodes.length = surveyed.length = index;
    return holdsAny;
  };
  const clip = { left: 0, top: 0, right: root?.scrollWidth, bottom: Infinity };
  if (root) visit(root, { parent: -1, block: 0, opacity: 1, shows: true, late: false, x: scrollX, y: scrollY, clip, anchorClip: clip });
  const inView = surveyed.map((each) => (each.getBoundingClientRect ? each : rangeOf(each)).getBoundingClientRect());
  inView.forEach((box, at) => (nodes[at].in_view = box.bottom > 0 && box.top < innerHeight));
  // As one string, which crosses the protocol several times faster. Half a surrogate pair is no JSON.
  const whole = (_, value) => (typeof value === "string" ? value.toWellFormed() : value);
  return JSON.stringify({ title: document.title.slice(0, 300), nodes }, whole);
}

const elementAt = (index) => (surveyed[index].nodeType === Node.TEXT_NODE ? parentOf(surveyed[index]) : surveyed[index]);
const shapeAt = (index) => (surveyed[index].nodeType === Node.TEXT_NODE ? rangeOf(surveyed[index]) : surveyed[index]);

// Brings the first of these that is still worth a look near the top of the window.
function turnTo(wanted) {
  const index = wanted.find((each) => (looks.get(each) ?? 0) < 2 && surveyed[each].isConnected);
  if (index === undefined) return null;
  looks.set(index, 2);
  const element = elementAt(index);
  undo.push(reveal(element, () => shapeAt(index).getBoundingClientRect()));
  const { top } = shapeAt(index).getBoundingClientRect();
  if (!/hidden|clip/.test(getComputedStyle(document.body ?? element).overflowY)) {
    scrollBy({ top: Math.max(0, top - 0.2 * innerHeight), behavior: "instant" });
  }
  return true;
}

let unveil = () => {};
let onScreen = [];

// Those of them that are in the window, each with its rectangles there.
function screenful(wanted) {
  const view = new DOMRect(0, 0, innerWidth, innerHeight);
  const found = wanted.flatMap((index) => {
    if (!surveyed[index].isConnected) return [];
    const rects = [...shapeAt(index).getClientRects()].map((each) => cut(each, view)).filter((each) => spans(each, 2));
    return rects.length ? [{ index, rects: rects.slice(0, 12), text: surveyed[index].nodeType === Node.TEXT_NODE }] : [];
  }).slice(0, 1500);
  for (const { index, rects } of found) looks.set(index, (looks.get(index) ?? 0) + (rects[0].top > 0.15 * innerHeight && rects[0].bottom < 0.85 * innerHeight ? 2 : 1));
  // Text that lies on other text would borrow its ink, so there only the topmost counts.
  const overlaps = (one, other) => other.text && other !== one && one.rects.some((a) => other.rects.some((b) => spans(cut(a, b), Math.min(a.bottom - a.top, b.bottom - b.top) * 0.6)));
  const onTop = ({ index, rects: [{ left, top, right, bottom }] }) => topmostAt((left + right) / 2, (top + bottom) / 2) === elementAt(index);
  onScreen = found.filter((each) => !each.text || !found.some((other) => overlaps(each, other)) || onTop(each));
  return onScreen.map(({ index, rects, text }) => ({
    index,
    rects: rects.map(({ left, top, right, bottom }) => [left, top, right, bottom].map(Math.round)),
    veils: text && !paintedThrough(elementAt(index)) && !(elementAt(index) instanceof SVGElement),
  }));
}

function veilScreen() {
  const texts = onScreen.filter((each) => each.text && surveyed[each.index].isConnected);
  unveil = veiled(texts.map(({ index }) => shapeAt(index)), texts.map(({ index }) => elementAt(index)));
}

const unveilScreen = () => unveil();

function reachSurveyed(index) {
  if (!surveyed[index]?.isConnected) return null;
  return reach(read(), elementAt(index));
}

// The focus and the pointer each give a control a look of their own, which is not that of being current.
let blurred = null;
const blur = () => (blurred = document.activeElement)?.blur();
const refocus = () => blurred?.focus({ preventScroll: true });
