// What app.py asks of a running app. Places are on the whole page.
(() => {
  const CONTROLS = "a, button, input, select, textarea, summary, label, [role], [onclick], [tabindex]";
  const FIELD = /^(text|search|email|password|url|tel|number|textarea)$/;
  const tidy = (text) => (text ?? "").replace(/\s+/g, " ").trim().slice(0, 60).toWellFormed();
  const all = (selector) => [...document.querySelectorAll(selector)];
  const boxOf = (element) => {
    const { left, top, width, height } = element.getBoundingClientRect();
    return [left + scrollX, top + scrollY, width, height].map(Math.round);
  };
  const centre = (element) => (([x, y, width, height]) => [x + (width >> 1), y + (height >> 1)])(boxOf(element));
  const shows = (element) => {
    const [x, y, width, height] = boxOf(element);
    return width > 2 && height > 2 && x + width > 0 && y + height > 0 && element.checkVisibility({ visibilityProperty: true });
  };
  const nameOf = (element) =>
    tidy(element.getAttribute("aria-label")) || tidy(element.labels?.[0]?.innerText) || tidy(element.getAttribute("placeholder")) ||
    tidy(element.innerText) || tidy(element.getAttribute("title")) || tidy(element.querySelector("[alt]")?.alt);
  const points = (element) => element && getComputedStyle(element).cursor === "pointer";
  const controls = () => all("body *").filter((each) => (each.matches(CONTROLS) || (points(each) && !points(each.parentElement))) && shows(each));
  const scrollTo = (top) => window.scrollTo({ left: 0, top, behavior: "instant" });
  const bring = (element) => {
    const [x, y] = centre(element);
    if (!element.contains(document.elementFromPoint(x - scrollX, y - scrollY))) element.scrollIntoView({ block: "center", inline: "nearest", behavior: "instant" });
    return (([x, y]) => [x - scrollX, y - scrollY])(centre(element));
  };
  const at = (x, y) => (scrollTo(y < innerHeight ? 0 : y - innerHeight / 2), [x, y - scrollY]);
  const sourceOf = (element) => element.closest("[data-source]")?.getAttribute("data-source") ?? "";

  function named(name, x, y, among) {
    const wanted = tidy(name).toLowerCase(), names = among.map((each) => [each, nameOf(each).toLowerCase()]);
    const same = names.filter(([, its]) => its === wanted).map(([each]) => each);
    const found = same.length || !wanted ? same : names.filter(([, its]) => its.includes(wanted)).map(([each]) => each);
    const inner = found.filter((each) => !found.some((other) => other !== each && each.contains(other)));
    const distance = (each) => (x === null ? 0 : Math.hypot(centre(each)[0] - x, centre(each)[1] - y));
    return inner.sort((a, b) => distance(a) - distance(b))[0];
  }

  function* styleRules(holder, conditions = [], outer = "") {
    let rules = [];
    try {
      rules = [...(holder.cssRules ?? holder.styleSheet?.cssRules ?? [])];
    } catch {} // Another origin's.
    for (const rule of rules) {
      if (rule instanceof CSSKeyframesRule || (rule.media?.length && !matchMedia(rule.media.mediaText).matches)) continue;
      const own = rule.selectorText, selector = own ? (outer ? own.replaceAll("&", `:is(${outer})`) : own) : outer;
      if (rule.style?.length && selector) yield { selector, conditions, style: rule.style };
      yield* styleRules(rule, rule instanceof CSSMediaRule ? [...conditions, rule.conditionText] : conditions, selector);
    }
  }
  const rules = () => [...document.styleSheets].flatMap((sheet) => [...styleRules(sheet)]);
  const tried = (test, selector) => {
    try {
      return test(selector.replace(/::?(before|after|placeholder|marker)\b/g, ""));
    } catch {
      return false;
    }
  };
  const matchesAny = (selector) => tried((each) => all(each).slice(0, 20).some(shows), selector);

  globalThis.app = {
    // Where in the window to point for a step. A control that is gone or renamed is looked for where it was.
    locate(action, name, x, y) {
      const among = controls().filter((each) => action !== "type" || FIELD.test(each.type) || each.type === "select-one");
      const found = name ? named(name, x, y, among) : undefined;
      if (!found && x === null) return null;
      const point = found ? bring(found) : at(x, y);
      const hit = found ?? document.elementFromPoint(...point);
      globalThis.select = hit?.localName === "select" ? hit : null;
      const sources = [];
      for (let each = document.elementFromPoint(...point); each && sources.length < 4; each = each.parentElement) sources.push(sourceOf(each));
      return { x: point[0], y: point[1], picks: !!globalThis.select, sources };
    },
    pick(label) {
      const option = [...select.options].find((each) => tidy(each.text).toLowerCase() === tidy(label).toLowerCase());
      if (option) select.value = option.value;
      for (const name of option ? ["input", "change"] : []) select.dispatchEvent(new Event(name, { bubbles: true }));
      return !!option;
    },
    controls() {
      const found = controls().slice(0, 600).map((each) => {
        const [x, y] = centre(each), link = each.closest("a[href]"), href = link?.getAttribute("href") ?? "#";
        const leaves = !/^(#(?!\/)|javascript:)/.test(href) && !link.matches("[data-toggle], [data-bs-toggle]");
        const reached = x < innerWidth && each.contains(document.elementFromPoint(...at(x, y)));
        const kind = FIELD.test(each.type) ? "field" : each.type === "select-one" ? "select" : leaves ? "link" : "button";
        const option = kind === "select" ? tidy([...each.options].findLast((other) => !other.selected)?.text) : "";
        return reached && { name: nameOf(each), x, y, kind, option, source: sourceOf(each), look: `${each.localName} ${each.getAttribute("class")}` };
      });
      return scrollTo(0), found.filter(Boolean);
    },
    links: () => all("a[href]").map((each) => new URL(each.getAttribute("href"), location)).filter((url) => url.origin === location.origin)
      .map((url) => url.pathname + (url.hash.startsWith("#/") ? url.hash : "")),
    sources: () => [...new Set(all("[data-source]").filter(shows).map(sourceOf))],
    matching: (selectors) => selectors.filter(matchesAny),
    variables: () => [...new Set(rules().flatMap(({ selector, style }) => {
      const names = style.cssText.match(/(?<=var\()--[\w-]+/g);
      return names && matchesAny(selector) ? names : [];
    }))],
    inspect(name, x, y, properties) {
      const element = name ? named(name, x, y, all("body *").filter(shows)) : document.elementFromPoint(...at(x, y));
      scrollTo(0);
      if (!element) return null;
      const chain = [];
      for (let each = element; each && each !== document.documentElement; each = each.parentElement) {
        chain.push({ tag: each.localName, classes: each.getAttribute("class") ?? "", source: each.getAttribute("data-source") ?? "", box: boxOf(each) });
      }
      const style = getComputedStyle(element);
      const matched = rules().filter(({ selector }) => !/^\*|^:(root|host)/.test(selector) && tried((each) => element.matches(each), selector));
      const variables = new Set(matched.flatMap((rule) => rule.style.cssText.match(/(?<=var\()--(?!tw-)[\w-]+/g) ?? []));
      return JSON.stringify({
        chain: chain.slice(0, 8),
        text: tidy(element.textContent),
        styles: Object.fromEntries([...properties, ...variables].slice(0, 40).map((each) => [each, style.getPropertyValue(each)])),
        rules: matched.slice(-30).map(({ selector, conditions, style }) => ({ selector, conditions, body: style.cssText })),
      }, (_, value) => (typeof value === "string" ? value.slice(0, 400).toWellFormed() : value));
    },
  };
})();
