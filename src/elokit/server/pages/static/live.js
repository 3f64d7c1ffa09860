// Shortcuts for the forms. Each of them also works without this script.
"use strict";

for (const hint of document.querySelectorAll("[data-with-script]")) hint.hidden = false;

// The box narrows the names down. A typed name becomes a chosen one, which leaves the box free for the next.
for (const chips of document.querySelectorAll("[data-chips]")) {
  const plain = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").trim().toLowerCase();
  const ticks = () => [...chips.querySelectorAll("[type=checkbox]")];
  const known = [...document.querySelectorAll("#names option")].map((option) => option.value);
  const boxes = [...chips.querySelectorAll("[type=text]")];

  const tickFor = (name) => {
    let tick = ticks().find((each) => each.value === name);
    if (!tick) {
      tick = Object.assign(document.createElement("input"), { type: "checkbox", name: boxes[0].name, value: name });
      const label = Object.assign(document.createElement("label"), { className: "found" });
      label.append(tick, Object.assign(document.createElement("bdi"), { textContent: name }));
      chips.append(label);
    }
    return tick;
  };
  const narrow = (text) => {
    const matches = (name) => plain(name).includes(plain(text));
    for (const label of chips.querySelectorAll(".found:not(:has(:checked))")) label.remove();
    if (text.trim()) known.filter(matches).slice(0, 12).forEach(tickFor);
    for (const tick of ticks()) tick.parentNode.hidden = !tick.checked && !matches(tick.value);
  };

  for (const box of boxes) {
    box.removeAttribute("list");
    box.addEventListener("input", () => narrow(box.value));
    box.addEventListener("keydown", (event) => {
      const name = box.value.trim();
      if (event.key !== "Enter" || event.isComposing || !name) return;
      event.preventDefault();
      tickFor(name).checked = true;
      narrow((box.value = ""));
    });
  }
  chips.addEventListener("change", ({ target }) => {
    if (target.type !== "checkbox" || !target.checked) return;
    for (const box of boxes) if (plain(target.value).includes(plain(box.value))) box.value = "";
    narrow("");
  });
}

document.querySelector("[data-chosen]")?.scrollIntoView({ block: "nearest" });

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
