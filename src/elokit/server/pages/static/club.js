// Shortcuts for the settings, and the wall's turns. Each of them also works without this script.
"use strict";

for (const box of document.querySelectorAll("[data-own-zone]")) {
  box.value ||= Intl.DateTimeFormat().resolvedOptions().timeZone || "";
}

// A name is either picked or typed.
for (const names of document.querySelectorAll("[data-one-name]")) {
  const box = names.form.elements.name;
  names.addEventListener("change", () => (box.value = ""));
  box.addEventListener("input", () => names.querySelectorAll(":checked").forEach((each) => (each.checked = false)));
}

for (const button of document.querySelectorAll("[data-copy]")) {
  const box = document.getElementById(button.dataset.copy);
  button.hidden = false;
  button.addEventListener("click", async () => {
    box.select();
    if (navigator.clipboard) await navigator.clipboard.writeText(box.value);
    else document.execCommand("copy"); // Over plain HTTP, as on an office's network, there is only this.
    button.textContent = "Copied";
  });
}

// The wall swaps its content rather than reloading, so that it outlives a restart of the server.
async function turn() {
  const shown = document.querySelector("main");
  try {
    const answer = await fetch(shown.dataset.next, { signal: AbortSignal.timeout?.(20000) });
    if (answer.status === 401) return location.reload(); // This screen may no longer see the league.
    const page = new DOMParser().parseFromString(await answer.text(), "text/html");
    shown.replaceWith(document.adoptNode(page.querySelector("main[data-next]")));
  } catch {
    shown.querySelector(".stale").hidden = false;
  }
  setTimeout(turn, shown.dataset.seconds * 1000);
}

for (const wall of document.querySelectorAll("main[data-next]")) {
  setTimeout(turn, wall.dataset.seconds * 1000);
  document.body.addEventListener("dblclick", () => document.documentElement.requestFullscreen?.());
}
