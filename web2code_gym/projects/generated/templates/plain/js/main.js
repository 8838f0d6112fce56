const find = (selector) => document.querySelector(selector);
const findAll = (selector) => [...document.querySelectorAll(selector)];

function on(selector, type, handler) {
  findAll(selector).forEach((element) => element.addEventListener(type, handler));
}

on(".nav-toggle", "click", () => {
  find(".nav").classList.toggle("open");
});

on("#menu-toggle, .menu", "click", () => {
  const menu = find(".menu");
  menu.hidden = !menu.hidden;
});

on("#open-dialog", "click", () => {
  find(".backdrop").hidden = false;
});

on("#close-dialog", "click", () => {
  find(".backdrop").hidden = true;
});

on("#search", "input", (event) => {
  const query = event.target.value.toLowerCase();
  const cards = findAll(".catalog .card");
  for (const card of cards) {
    card.hidden = !card.querySelector("h3").textContent.toLowerCase().includes(query);
  }
  find("#no-results").hidden = cards.some((card) => !card.hidden);
});

let direction = 0;
on("#sort", "click", () => {
  direction = direction === 1 ? -1 : 1;
  const rows = findAll("tbody tr").sort((a, b) => direction * (a.dataset.price - b.dataset.price));
  find("tbody").append(...rows);
  find("#sort span").textContent = direction === 1 ? "↑" : "↓";
});

on(".signup", "submit", (event) => {
  event.preventDefault();
  const email = find("#email");
  const valid = /^\S+@\S+\.\S+$/.test(email.value);
  email.setAttribute("aria-invalid", !valid);
  find(".error").hidden = valid;
  find(".success").hidden = !valid;
  find(".success span").textContent = email.value;
});
[% if "tabs" in sections %]

on(".tabs button", "click", (event) => {
  const panels = findAll(".tab-panel");
  findAll(".tabs button").forEach((tab, index) => {
    const selected = tab === event.currentTarget;
    tab.setAttribute("aria-selected", selected);
    panels[index].hidden = !selected;
  });
});
[% endif %]
[% if "faq" in sections %]

on(".question button", "click", ({ currentTarget: button }) => {
  const answer = button.nextElementSibling;
  answer.hidden = !answer.hidden;
  button.setAttribute("aria-expanded", !answer.hidden);
});
[% endif %]
[% if "counter" in sections %]

on("[data-step]", "click", (event) => {
  const count = find("#count");
  count.value = Math.max(1, Number(count.value) + Number(event.currentTarget.dataset.step));
  find("#total").textContent = count.value * count.dataset.price;
});
[% endif %]
