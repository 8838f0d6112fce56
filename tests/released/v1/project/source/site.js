const menu = document.getElementById("menu");
document.getElementById("more").addEventListener("click", () => {
  menu.hidden = !menu.hidden;
});
