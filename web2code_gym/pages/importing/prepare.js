// Turns the live DOM into one that looks the same without scripts, and lists what Python must rewrite.
() => {
  const all = (selector) => [...document.querySelectorAll(selector)];

  const rulesOf = (sheet) => [...sheet.cssRules];
  const describe = (sheet) => {
    const common = { media: sheet.media.mediaText, url: sheet.href ?? document.baseURI };
    if (sheet.href && !sheet.href.startsWith("blob:")) return common;
    // The source keeps the author's spelling, but lacks rules that a script has inserted or changed.
    const source = sheet.ownerNode?.textContent ?? "";
    const parsed = new CSSStyleSheet();
    parsed.replaceSync(source);
    const spelled = (rules) => rules.map((rule) => rule.cssText).join("\n");
    const live = rulesOf(sheet).filter((rule) => !(rule instanceof CSSImportRule));
    return { ...common, text: spelled(live) === spelled(rulesOf(parsed)) ? source : spelled(rulesOf(sheet)) };
  };
  const sheets = [...document.styleSheets, ...document.adoptedStyleSheets]
    .filter((sheet) => sheet.id !== "at-rest" && !sheet.disabled && !sheet.ownerNode?.relList?.contains("alternate"))
    .map(describe);
  const links = all("link[rel~=stylesheet i][href]").map((link) => link.href);
  const fonts = [...document.fonts].filter((face) => face.status === "loaded").map((face) => face.family);

  for (const animation of document.getAnimations()) {
    const scripted = animation.constructor === Animation && animation.id !== "at-rest";
    if (scripted && animation.effect.target?.checkVisibility()) animation.commitStyles();
  }
  for (const field of all("input")) {
    if (field.type === "checkbox" || field.type === "radio") field.toggleAttribute("checked", field.checked);
    else if (field.type !== "file" && field.value !== field.defaultValue) field.setAttribute("value", field.value);
  }
  for (const field of all("textarea")) field.textContent = field.value;
  for (const [option, chosen] of all("option").map((option) => [option, option.selected])) {
    if (option.index > 0 || !chosen || option.closest("[multiple]")) option.toggleAttribute("selected", chosen);
  }
  const focused = document.activeElement;
  for (const field of all("[autofocus]")) field.removeAttribute("autofocus");
  if (focused && focused !== document.body) focused.setAttribute("autofocus", "");

  // [element, attribute, kind, value]. Python answers each with the attribute's new value.
  const references = [];
  const computed = (element) => {
    const style = getComputedStyle(element);
    return [...style].map((name) => [name, style.getPropertyValue(name)]);
  };
  const drawn = (source, width, height) => {
    const canvas = Object.assign(document.createElement("canvas"), { width, height });
    if (width && height) canvas.getContext("2d").drawImage(source, 0, 0);
    return canvas.toDataURL();
  };
  for (const image of all("img")) {
    const blob = image.currentSrc.startsWith("blob:");
    if (image.currentSrc && (image.srcset || image.parentElement.localName === "picture")) {
      const { width, height } = image;
      image.removeAttribute("srcset");
      image.src = image.currentSrc;
      // A source's density and size are lost with it.
      if (width && !image.hasAttribute("width") && !image.hasAttribute("height")) Object.assign(image, { width, height });
    }
    for (const name of ["loading", "sizes", "crossorigin"]) image.removeAttribute(name);
    if (blob) image.src = drawn(image, image.naturalWidth, image.naturalHeight);
  }
  const DERIVED = /^(overflow|object-|.*-origin$|.*(block|inline)-|inset-)/;
  // Rules for the old tag stop applying and rules for the new one begin, so the difference is written inline.
  const retag = (old, replacement) => {
    const style = new Map(computed(old));
    for (const name of ["id", "class", "style"]) {
      if (old.hasAttribute(name)) replacement.setAttribute(name, old.getAttribute(name));
    }
    if (replacement.localName !== "img") replacement.append(...old.childNodes);
    old.replaceWith(replacement);
    for (const sizes of [false, true]) {
      for (const [name, value] of computed(replacement)) {
        const due = sizes === (name === "width" || name === "height") && !DERIVED.test(name);
        if (due && value !== style.get(name)) replacement.style.setProperty(name, style.get(name));
      }
    }
  };
  for (const live of all("canvas, iframe, video, object, embed")) {
    const { x, y, width, height } = live.getBoundingClientRect();
    if (!width || !height) {
      live.remove();
      continue;
    }
    const still = document.createElement("img");
    if (live.localName === "canvas") {
      Object.assign(still, { width: live.width, height: live.height, src: drawn(live, live.width, live.height) });
    } else {
      Object.assign(still, { width: live.clientWidth, height: live.clientHeight });
      const inner = [x + live.clientLeft, y + live.clientTop, live.clientWidth, live.clientHeight];
      references.push([still, "src", "crop", inner.map(Math.round)]);
    }
    retag(live, still);
  }
  // Scripts can put blocks inside a paragraph, where the parser would end the paragraph instead.
  for (const paragraph of all("p:has(div, p, ul, ol, table, form, section, h1, h2, h3, h4, h5, h6, hr, pre)")) {
    retag(paragraph, document.createElement("div"));
  }

  const collapses = new Map(all("*").map((element) => [element, getComputedStyle(element).whiteSpaceCollapse === "collapse"]));
  const base = document.baseURI;
  for (const node of all("script, noscript, template, style, link, base, source, track")) node.remove();
  for (const meta of all("meta:not([name=viewport], [name=color-scheme])")) meta.remove();
  const nodes = (kind) => {
    const walker = document.createTreeWalker(document, kind);
    const found = [];
    while (walker.nextNode()) found.push(walker.currentNode);
    return found;
  };
  // Comments and blank lines would tell where something has been taken out.
  for (const comment of nodes(NodeFilter.SHOW_COMMENT)) comment.remove();
  document.normalize();
  for (const text of nodes(NodeFilter.SHOW_TEXT)) {
    if (collapses.get(text.parentElement)) text.data = text.data.replace(/[ \t\n]+/g, (run) => run.slice(Math.max(0, run.lastIndexOf("\n"))));
  }

  for (const element of all("*")) {
    for (const { name, value } of [...element.attributes]) {
      const picture = name === "src" || name === "background" || (/(^|:)href$/.test(name) && element.matches("image, use, feImage"));
      if (name.startsWith("on") && name in element) element.removeAttribute(name);
      else if (name === "style") references.push([element, name, "style", value]);
      else if (picture) references.push([element, name, "url", value]);
    }
  }
  globalThis.references = references;
  const text = document.documentElement.textContent;
  const answer = { sheets, links, fonts, base, references: references.map((entry) => entry.slice(2)) };
  const wellFormed = (_, value) => (typeof value === "string" ? value.toWellFormed() : value);
  return JSON.stringify({ ...answer, encoding: document.characterSet, garbled: text.includes("\ufffd") }, wellFormed);
}
