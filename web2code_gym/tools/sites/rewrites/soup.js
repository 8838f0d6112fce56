// Turns a page into div soup that behaves the same, a little late: no link, button, heading, label or select shows.
addEventListener("DOMContentLoaded", () => {
  const all = (selector) => [...document.querySelectorAll(selector)];
  const stand = (original, text, act) => {
    const box = Object.assign(document.createElement("span"), { textContent: text });
    box.style.cssText = "display: inline-block; padding: 4px 8px; text-transform: uppercase";
    box.addEventListener("click", () => setTimeout(act, 120));
    original.style.display = "none";
    original.after(box);
    return box;
  };
  for (const each of all("a, button")) stand(each, each.textContent, () => each.click());
  for (const select of all("select")) {
    const list = document.createElement("div");
    const face = stand(select, select.value, () => (list.hidden = !list.hidden));
    face.setAttribute("role", "combobox");
    face.after(Object.assign(list, { hidden: true }));
    for (const { value } of select.options) {
      const option = list.appendChild(Object.assign(document.createElement("div"), { textContent: value }));
      option.addEventListener("click", () => {
        face.textContent = select.value = value;
        list.hidden = true;
        select.dispatchEvent(new Event("input", { bubbles: true }));
      });
    }
  }
  for (const each of all("label, h1, h2")) {
    const box = document.createElement("div");
    box.style.fontSize = getComputedStyle(each).fontSize;
    box.append(...each.childNodes);
    each.replaceWith(box);
  }
});
