// Brings the page to rest and measures it as Playwright's full-page screenshot does.
async function settle(maxElements, staysScrolled) {
  const root = document.documentElement;
  // These tags set state on the document that outlasts a rewrite of its content. Their styling does not.
  const settings = [...document.querySelectorAll("html, body, base, meta, style[title], link[title]")]
    .map((tag) => {
      const copy = tag.cloneNode(false);
      for (const name of ["class", "style"]) copy.removeAttribute(name);
      return copy.outerHTML;
    })
    .join("")
    .toWellFormed();
  // These also govern what came before them, the second time.
  const spent = !!document.querySelector("[http-equiv=content-security-policy i], [http-equiv=default-style i]");

  const { trees, elements } = treesOf(maxElements);
  if (elements > maxElements) return { elements, settings, spent, width: 1, height: 1 };
  const everywhere = (selector) => trees.flatMap((tree) => [...tree.querySelectorAll(selector)]);

  // Stopping leaves a marquee wherever it has got to. A copy has not yet set off.
  for (const marquee of everywhere("marquee").filter((element) => element.stop)) {
    const copy = marquee.cloneNode(false);
    copy.append(...marquee.childNodes);
    marquee.replaceWith(copy);
    copy.stop();
  }
  // The sandbox that stops meta refresh also stops autofocus.
  for (const field of document.querySelectorAll("[autofocus]:not(form)")) {
    if (document.activeElement !== document.body) break;
    field.focus?.({ preventScroll: true });
  }
  // Unlike an inline style, this leaves the markup as it was written.
  const impose = (element, style) => element.animate(style, { fill: "forwards", id: "at-rest" });
  for (const field of everywhere(":focus:read-write")) {
    impose(field, { caretColor: "transparent" });
    if (getComputedStyle(field).caretColor !== "rgba(0, 0, 0, 0)") field.ownerDocument.getSelection().empty();
  }
  // The native look of a bar without a value follows the wall clock.
  for (const bar of everywhere("progress:indeterminate")) impose(bar, { appearance: "none" });
  // A player's controls arrange themselves over several frames.
  for (const tree of trees.filter((each) => each.querySelector("audio, video"))) {
    if (tree.adoptedStyleSheets.some((sheet) => sheet.id === "at-rest")) continue;
    const sheet = Object.assign(new (tree.ownerDocument ?? tree).defaultView.CSSStyleSheet(), { id: "at-rest" });
    sheet.replaceSync("::-webkit-media-controls { opacity: 0 !important }");
    tree.adoptedStyleSheets.push(sheet);
  }

  root?.getBoundingClientRect(); // Layout starts the loading of fonts and backgrounds.
  await document.fonts.ready;
  endAnimations(trees);
  if (!staysScrolled) scrollTo({ left: 0, top: 0, behavior: "instant" });

  const extent = (side) =>
    Math.max(
      1,
      ...[root, document.body].flatMap((box) => ["scroll", "offset", "client"].map((of) => box?.[of + side] ?? 0)),
    );
  return { elements, settings, spent, width: extent("Width"), height: extent("Height") };
}
