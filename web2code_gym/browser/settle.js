// Brings the page to rest and measures it as Playwright's full-page screenshot does.
async (maxElements) => {
  const root = document.documentElement;
  const elements = document.getElementsByTagName("*").length;
  if (elements > maxElements) return { elements };

  // The sandbox that stops meta refresh also stops autofocus.
  for (const field of document.querySelectorAll("[autofocus]:not(form)")) {
    if (document.activeElement !== document.body) break;
    field.focus?.({ preventScroll: true });
  }
  if (document.activeElement?.matches(":read-write")) {
    document.activeElement.style?.setProperty("caret-color", "transparent", "important");
  }
  for (const marquee of document.querySelectorAll("marquee")) marquee.stop?.();

  root.getBoundingClientRect(); // Layout starts the loading of fonts and backgrounds.
  await document.fonts.ready;
  for (const animation of document.getAnimations()) {
    if (animation.timeline !== document.timeline) continue;
    if (Number.isFinite(animation.effect.getComputedTiming().endTime)) animation.finish();
    else animation.cancel();
  }
  scrollTo({ left: 0, top: 0, behavior: "instant" });

  const extent = (side) =>
    Math.max(
      1,
      ...[root, document.body].flatMap((box) => ["scroll", "offset", "client"].map((of) => box?.[of + side] ?? 0)),
    );
  // These tags set state on the document that outlasts a rewrite of its content.
  const settings = [...document.querySelectorAll("html, body, base, meta")]
    .map((tag) => tag.cloneNode(false).outerHTML)
    .join("")
    .toWellFormed();
  return { elements, settings, width: extent("Width"), height: extent("Height") };
}
