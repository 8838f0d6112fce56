// Controls, by role and by the name that a person sees. It uses reading.js.
const ROLES = [
  ["file", "input[type=file]"],
  ["checkbox", "input[type=checkbox], input[type=radio], [role=checkbox], [role=radio], [role=switch]"],
  ["button", "button, summary, [role=button], input:is([type=submit], [type=button], [type=reset], [type=image])"],
  ["field", "input, textarea, [contenteditable]:not([contenteditable=false]), [role=textbox]"],
  ["dropdown", "select, [role=combobox], [role=listbox]"],
  ["link", "a[href], [role=link]"],
  ["other", "[onclick], [role^=menuitem], [role=option], [role=tab], [role=treeitem]"],
];
const LANDMARKS = {
  header: "header, [role=banner], [class*=header i], [class*=navbar i]",
  navigation: "nav, header, [role=navigation], [role=menu], [class*=nav i], [class*=menu i]",
  sidebar: "aside, [role=complementary], [class*=sidebar i]",
  footer: "footer, [role=contentinfo], [class*=footer i]",
  main: "main, [role=main]",
  form: "form, [role=form]",
  dialog: "dialog, [role=dialog], [role=alertdialog], [popover], [class*=modal i]",
};
const LABELLED = ["field", "dropdown", "checkbox", "file"];
// What a worse match costs. Ties go to the earlier element.
const [NEARBY, OTHER_ROLE, IN_PART, NO_ROLE, ELSEWHERE] = [0.5, 1, 2, 2.5, 4];

const bare = (text) => {
  const whole = squeeze(text).toLowerCase().replace(/[‘’]/g, "'");
  return whole.replace(/^[^\p{L}\p{N}]+|[^\p{L}\p{N}]+$/gu, "") || whole;
};

function roleOf(element) {
  const known = ROLES.find(([, selector]) => element.matches(selector));
  const points = (each) => each && getComputedStyle(each).cursor === "pointer";
  return known?.[0] ?? (points(element) && !points(parentOf(element)) ? "other" : null);
}

function namesOf(page, element, role) {
  const names = [...(element.labels ?? [])].map((label) => page.textOf(label) || label.querySelector("img")?.alt);
  if (role !== "field") names.push(page.textOf(element));
  if (role === "button") names.push(element.value ?? "");
  const tree = element.getRootNode();
  for (const id of element.getAttribute("aria-labelledby")?.split(" ") ?? []) names.push(page.textOf(tree.getElementById(id)));
  names.push(element.getAttribute("placeholder"), element.selectedOptions?.[0]?.label);
  // An icon is known by its description. Text that is there but can't be seen gives no name.
  if (LABELLED.includes(role) || !/\p{L}{2}/u.test(element.textContent) || element.querySelector("img, svg")) {
    const described = [element, ...element.querySelectorAll("img, svg")].slice(0, 4);
    names.push(...described.flatMap((each) => ["aria-label", "title", "alt"].map((name) => each.getAttribute(name))));
    names.push(...["::before", "::after"].map((part) => getComputedStyle(element, part).content.match(/^"(.*)"$/)?.[1]));
  }
  return names.filter(Boolean);
}

function nearbyName(page, element, role) {
  const [start, end] = page.spans.get(element);
  const words = (text) => text.split("\n").map(squeeze).filter(Boolean);
  return role === "checkbox" ? words(page.text.slice(end, end + 400))[0] : words(page.text.slice(Math.max(0, start - 400), start)).at(-1);
}

function inLandmark(element, landmark) {
  const floats = (each) => landmark === "dialog" && getComputedStyle(each).position === "fixed";
  return lineage(element).some((each) => !each.matches("html, body") && (each.matches(LANDMARKS[landmark]) || floats(each)));
}

function rowOf(page, element) {
  const own = page.textOf(element);
  const repeats = (each) => [each.previousElementSibling, each.nextElementSibling].some((other) => other?.localName === each.localName);
  const wider = lineage(element).filter((each) => page.textOf(each) !== own || each.querySelector("button, input"));
  return closest(element, "tr, li, article, [role=row], [role=listitem]") ?? wider.slice(0, 3).find(repeats) ?? wider[0];
}

function placeTest(page, row, landmark) {
  const rows = row && occurrences(page, row).map(({ element }) => rowOf(page, element));
  return (element) => (!row || rows.some((each) => holds(each, element))) && (!landmark || inLandmark(element, landmark));
}

function matches({ name, role, row, landmark, section, only, whole }) {
  const [page, wanted, pattern] = [read(), bare(name), patternOf(name)];
  const cost = (text) => (bare(text) === wanted ? 0 : !whole && text.search(pattern) >= 0 ? IN_PART + text.length / 1e4 : Infinity);
  const found = new Map();
  for (const element of page.spans.keys()) {
    const own = roleOf(element);
    if (!own || (only && own !== role)) continue;
    const nearby = LABELLED.includes(own) && !element.labels?.length && nearbyName(page, element, own);
    // Of two controls that stand before one text, the one in the smaller group is meant.
    const beside = nearby && cost(nearby) + NEARBY + (own === role ? 0 : NO_ROLE) + Math.min(page.textOf(parentOf(element)).length / 1e4, 0.1);
    const named = Math.min(...namesOf(page, element, own).map(cost), nearby ? beside : Infinity);
    if (named < Infinity) found.set(element, named + (role && own !== role ? OTHER_ROLE : 0));
  }
  for (const { element } of occurrences(page, name)) {
    const control = closest(element, "label")?.control;
    const [target, penalty] = control && (!only || roleOf(control) === role) ? [control, NEARBY] : [element, NO_ROLE];
    // Any element may have a click handler that only its script knows of.
    if (target === control || (!only && cost(page.textOf(element)) === 0)) {
      found.set(target, Math.min(found.get(target) ?? Infinity, cost(page.textOf(element)) + penalty));
    }
  }
  const inRow = placeTest(page, row);
  const titles = section ? occurrences(page, section).map(({ element }) => new Set(lineage(element))) : [];
  const distance = (element) => Math.min(40, ...titles.map((title) => lineage(element).findIndex((each) => title.has(each))));
  const ranked = [...found]
    .filter(([element]) => inRow(element))
    .map(([element, price]) => [element, price + (landmark && !inLandmark(element, landmark) ? ELSEWHERE : 0) + distance(element) / 100]);
  return [page, ranked.sort((one, other) => one[1] - other[1]).map(([element]) => element)];
}

function topmostAt(x, y) {
  let top = document.elementFromPoint(x, y);
  for (let inner; (inner = top?.shadowRoot?.elementFromPoint(x, y)) && inner !== top; ) top = inner;
  return top;
}

// Where a click lands on it. A styled checkbox or file field is often a transparent one over its picture.
function pointOn(page, element) {
  const mayBeClear = element.matches("[type=checkbox], [type=radio], [type=file]") && !page.faint.has(parentOf(element));
  if (!page.spans.has(element) || (page.faint.has(element) && !mayBeClear)) return null;
  for (const box of element.getClientRects()) {
    if (box.width < 4 || box.height < 4) continue;
    const [top, bottom] = [Math.max(0, box.top), Math.min(innerHeight, box.bottom)];
    for (const share of element.matches("[type=file]") ? [0.1] : [0.5, 0.1, 0.9]) {
      const [x, y] = [box.x + box.width * share, (top + bottom) / 2];
      const hit = topmostAt(x, y);
      if (hit && (holds(element, hit) || closest(hit, "label")?.control === element)) return { x, y };
    }
  }
  return null;
}

let chosen = null;
let marked = [];

function describe(element, point) {
  chosen = element;
  const aria = element.getAttribute("aria-checked");
  const checked = element.matches("input") ? element.checked : aria && aria === "true";
  const value = element.selectedOptions?.[0]?.label ?? element.value ?? element.innerText ?? "";
  const picks = element.matches("select, [type=date], [type=time], [type=month], [type=range], [type=color]");
  return { ...point, role: roleOf(element) ?? "", checked, value: `${value}`.slice(0, 2000), picks };
}

function reach(page, element) {
  for (const each of [element, ...(element.labels ?? [])]) {
    const back = reveal(each, () => each.getBoundingClientRect());
    const point = pointOn(page, each);
    if (point) return describe(element, point);
    back();
  }
  return null;
}

function locate(query) {
  const [page, elements] = matches(query);
  for (const element of elements.filter((each) => !(query.fresh && known.has(each))).slice(0, 30)) {
    const found = reach(page, element);
    if (found) return found;
  }
  return null;
}

let known = new Set();

function remember(name) {
  const [page, elements] = matches({ name });
  known = new Set(elements.filter((each) => !page.faint.has(each) && each.getBoundingClientRect().height && each !== chosen));
}

// Like `locate`, but the name has to be the control's own, and nothing is left scrolled.
function look(query) {
  const [page, elements] = matches({ ...query, whole: true });
  for (const element of elements.filter(placeTest(page, "", query.landmark)).slice(0, 30)) {
    const back = reveal(element, () => element.getBoundingClientRect());
    const point = pointOn(page, element);
    back();
    const plain = !roleOf(element) && closest(element, "h1, h2, h3, h4, h5, h6");
    if (point && !plain) return patternOf(query.name).test(page.textOf(element)) ? "lettered" : "unlettered";
  }
  return null;
}

function mark() {
  const page = read();
  marked = [...page.spans.keys()].filter((each) => roleOf(each) && pointOn(page, each)).slice(0, 100);
  return marked.map((element) => {
    const role = roleOf(element);
    const name = namesOf(page, element, role)[0] ?? (LABELLED.includes(role) ? nearbyName(page, element, role) : "") ?? "";
    const { x, y, width, height } = element.getBoundingClientRect();
    return { role, name: name.slice(0, 80), box: [x, y, width, height].map(Math.round) };
  });
}

const locateMark = (index) => (marked[index] ? reach(read(), marked[index]) : null);

// Native pickers open outside the page, where no click of ours can follow.
function pick(value) {
  if (chosen.options) {
    const options = [...chosen.options].filter((each) => !each.disabled);
    const option = options.find((each) => bare(each.label) === bare(value)) ?? options.find((each) => patternOf(value).test(each.label));
    if (!option || chosen.disabled) return false;
    option.selected = true;
  } else if (!chosen.disabled) chosen.value = value;
  chosen.focus();
  for (const type of ["input", "change"]) chosen.dispatchEvent(new Event(type, { bubbles: true, composed: true }));
  return true;
}

function placeOf(index) {
  const { x, y, height } = sightings[index].range.getBoundingClientRect();
  return [x + scrollX, y + scrollY, height];
}
