// The document, its open shadow trees and its frames. The search ends once they hold too many elements.
function treesOf(maxElements) {
  const trees = [document];
  let elements = 0;
  for (const tree of trees) {
    const all = tree.querySelectorAll("*");
    elements += all.length;
    if (elements > maxElements) break;
    for (const element of all) {
      const inner = element.shadowRoot ?? element.contentDocument;
      if (inner) trees.push(inner);
    }
  }
  return { trees, elements };
}

// An endless animation is cancelled, or the page would depend on the moment.
function endAnimations(trees, mayFinish = () => true) {
  for (const animation of trees.flatMap((tree) => tree.getAnimations())) {
    if (!animation.timeline || animation.timeline.duration) continue; // Driven by scrolling, not by time.
    const { endTime } = animation.effect.getComputedTiming();
    if (!Number.isFinite(endTime)) animation.cancel();
    else if (animation.playbackRate && mayFinish(animation, endTime)) animation.finish();
  }
}
