// Shortcuts for the forms. Each of them also works without this script.
"use strict";

for (const hint of document.querySelectorAll("[data-with-script]")) hint.hidden = false;

// A typed name becomes a chosen one, which leaves the box free for the next.
for (const box of document.querySelectorAll("[data-chips] input[type=text]")) {
  box.addEventListener("keydown", (event) => {
    const name = box.value.trim();
    if (event.key !== "Enter" || event.isComposing || !name) return;
    event.preventDefault();
    let tick = [...box.parentNode.querySelectorAll("[type=checkbox]")].find((each) => each.value === name);
    if (!tick) {
      tick = Object.assign(document.createElement("input"), { type: "checkbox", name: box.name, value: name });
      const label = document.createElement("label");
      label.append(tick, name);
      box.parentNode.querySelector("[type=text]").before(label);
    }
    tick.checked = true;
    box.value = "";
  });
}

// Tapping a name gives it the first free place; tapping it again takes the place away.
for (const name of document.querySelectorAll("[data-finisher]")) {
  name.addEventListener("click", () => {
    const own = name.parentNode.querySelector("[name=place]");
    const taken = [...own.form.querySelectorAll("[name=place]")].map((box) => Number(box.value));
    let place = 1;
    while (taken.includes(place)) place += 1;
    own.value = own.value ? "" : place;
  });
}

for (const button of document.querySelectorAll("[data-share]")) {
  button.hidden = !navigator.share && !navigator.clipboard;
  button.addEventListener("click", async () => {
    if (navigator.share) return navigator.share({ title: document.title, url: location.href }).catch(() => {});
    await navigator.clipboard.writeText(location.href);
    button.textContent = "Link copied";
  });
}
