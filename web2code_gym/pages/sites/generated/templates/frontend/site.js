const one = (id) => document.getElementById(id);
const all = (selector) => [...document.querySelectorAll(selector)];
const on = (id, type, act) =>
  one(id)?.addEventListener(type, (event) => {
    event.preventDefault();
    act(event.currentTarget.elements);
  });
const say = (id, text) => Object.assign(one(id), { textContent: text, hidden: false });

on("menu", "click", () => one("menu-items").toggleAttribute("hidden"));
on("join", "click", () => one("dialog").showModal());
on("cancel", "click", () => one("dialog").close());
on("joining", "submit", ({ email }) => {
  if (!email.value.includes("@")) return;
  one("dialog").close();
  say("joined", `${email.value} is on the list`);
});

on("filters", "submit", () => {});
on("filters", "input", ({ keyword, group }) => {
  for (const item of all(".item")) {
    const named = item.querySelector("h3").textContent.toLowerCase();
    item.hidden = !(named.includes(keyword.value.trim().toLowerCase()) && ["All", item.dataset.group].includes(group.value));
  }
  one("nothing").hidden = all(".item").some((item) => !item.hidden);
});

all("[role=tab]").forEach((tab, chosen, tabs) =>
  tab.addEventListener("click", () => {
    tabs.forEach((each, at) => each.setAttribute("aria-selected", at === chosen));
    all("[role=tabpanel]").forEach((panel, at) => (panel.hidden = at !== chosen));
  }),
);

on("writing", "submit", ({ person, topic, message }) => {
  one("incomplete").hidden = Boolean(person.value.trim() && message.value.trim());
  if (!one("incomplete").hidden) return;
  one("writing").hidden = true;
  say("thanks", `Thank you, ${person.value}. We will reply about: ${topic.value}`);
});
