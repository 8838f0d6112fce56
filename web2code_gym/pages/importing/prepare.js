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
    .filter((sheet) => !sheet.disabled && !sheet.ownerNode?.relList?.contains("alternate"))
    .map(describe);
  const links = all("link[rel~=stylesheet i][href]").map((link) => link.href);
  const fonts = [...document.fonts].filter((face) => face.status === "loaded").map((face) => face.family);

  for (const animation of document.getAnimations()) {
    if (animation.constructor === Animation && animation.effect.target?.checkVisibility()) animation.commitStyles();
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
  for (const field of all("[style*=caret-color]")) {
    field.style.removeProperty("caret-color");
    if (!field.getAttribute("style")) field.removeAttribute("style");
  }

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
  const UNSTYLED = /^(overflow|object-|perspective-origin|transform-origin|(min-|max-)?(block|inline)-size|inset-|.*-(block|inline)-)/;
  for (const live of all("canvas, iframe, video, object, embed")) {
    if (!live.isConnected) continue;
    const style = new Map(computed(live));
    const box = live.getBoundingClientRect();
    const inner = [box.x + live.clientLeft, box.y + live.clientTop, live.clientWidth, live.clientHeight];
    if (!inner[2] || !inner[3] || !live.checkVisibility({ opacityProperty: true, visibilityProperty: true })) {
      if (live.localName === "canvas" ? !box.width : style.get("position") === "absolute" || !box.width) {
        live.remove();
        continue;
      }
    }
    const still = document.createElement("img");
    for (const name of ["id", "class", "style"]) if (live.hasAttribute(name)) still.setAttribute(name, live.getAttribute(name));
    if (live.localName === "canvas") {
      Object.assign(still, { width: live.width, height: live.height, src: drawn(live, live.width, live.height) });
    } else {
      Object.assign(still, { width: inner[2], height: inner[3] });
      references.push([still, "src", "crop", inner.map(Math.round)]);
    }
    live.replaceWith(still);
    // Rules that named the old tag no longer apply, and rules for img now do.
    for (const sizes of [false, true]) {
      for (const [name, value] of computed(still)) {
        const isSize = name === "width" || name === "height";
        if (isSize === sizes && value !== style.get(name) && !UNSTYLED.test(name)) still.style.setProperty(name, style.get(name));
      }
    }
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
