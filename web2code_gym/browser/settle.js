// Brings the page to rest and measures it as Playwright's full-page screenshot does.
async (maxElements) => {
  const root = document.documentElement;
  // These tags set state on the document that outlasts a rewrite of its content.
  const settings = [...document.querySelectorAll("html, body, base, meta, style[title], link[title]")]
    .map((tag) => tag.cloneNode(false).outerHTML)
    .join("")
    .toWellFormed();
  // These also govern what came before them, the second time.
  const spent = !!document.querySelector("[http-equiv=content-security-policy i], [http-equiv=default-style i]");

  const trees = [document];
  let elements = 0;
  for (const tree of trees) {
    const all = tree.querySelectorAll("*");
    elements += all.length;
    if (elements > maxElements) return { elements, settings, spent, width: 1, height: 1 };
    for (const element of all) {
      const inner = element.shadowRoot ?? element.contentDocument;
      if (inner) trees.push(inner);
    }
  }
  const documents = trees.filter((tree) => tree.nodeType === Node.DOCUMENT_NODE);
  const everywhere = (selector) => trees.flatMap((tree) => [...tree.querySelectorAll(selector)]);

  // The sandbox that stops meta refresh also stops autofocus.
  for (const field of document.querySelectorAll("[autofocus]:not(form)")) {
    if (document.activeElement !== document.body) break;
    field.focus?.({ preventScroll: true });
  }
  // Takes the caret away, and leaves focus and markup as they are.
  for (const page of documents) page.getSelection()?.removeAllRanges();
  for (const marquee of everywhere("marquee")) marquee.stop?.();
  // The native look of a bar without a value follows the wall clock.
  for (const bar of everywhere("progress:indeterminate")) bar.animate({ appearance: "none" }, { fill: "forwards" });

  root?.getBoundingClientRect(); // Layout starts the loading of fonts and backgrounds.
  await Promise.all(documents.map((page) => page.fonts.ready));
  for (const animation of trees.flatMap((tree) => tree.getAnimations())) {
    if (!animation.timeline || animation.timeline.duration) continue; // Driven by scrolling, not by time.
    if (!Number.isFinite(animation.effect.getComputedTiming().endTime)) animation.cancel();
    else if (animation.playbackRate) animation.finish();
  }
  scrollTo({ left: 0, top: 0, behavior: "instant" });

  const extent = (side) =>
    Math.max(
      1,
      ...[root, document.body].flatMap((box) => ["scroll", "offset", "client"].map((of) => box?.[of + side] ?? 0)),
    );
  return { elements, settings, spent, width: extent("Width"), height: extent("Height") };
}
