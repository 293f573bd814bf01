// A page that follows work in progress, and tables that page without a reload. Both are extras: links work without them.
"use strict";

async function follow(panel) {
  const began = Date.now();
  for (let pause = 300; ; pause = Math.min(pause * 1.3, 2000)) {
    try {
      const response = await fetch(panel.dataset.status);
      if (response.redirected || response.status === 404) return location.reload(); // signed out, or deleted
      const status = await response.json();
      if (!status.active) return location.reload();
      if (status.share) panel.querySelector("progress").value = status.share;
      panel.querySelector("[role=status]").textContent = status.text;
      panel.querySelector(".stalled").hidden = status.state === "running" || status.ahead?.length > 0 || status.share > 0 || Date.now() - began < 10000;
      const badge = status.state && document.querySelector(".heading .state");
      if (badge) Object.assign(badge, { className: `state ${status.state}`, textContent: status.state });
    } catch {
      panel.querySelector("[role=status]").textContent = "The server is not answering. The work is kept. Trying again…";
    }
    await new Promise((resume) => setTimeout(resume, pause));
  }
}

async function turnTable(event) {
  const link = event.target.closest("#tables nav a");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  const text = await fetch(link.href).then((response) => response.text(), () => "");
  const fresh = new DOMParser().parseFromString(text, "text/html").getElementById("tables");
  if (!fresh) return location.assign(link.href);
  document.getElementById("tables").replaceWith(fresh);
  history.replaceState(null, "", link.href);
  const same = [...fresh.querySelectorAll("nav a")].find((other) => other.textContent === link.textContent);
  (same ?? fresh.querySelector(".scroll")).focus();
}

// Fetches this page again, and swaps the parts that have changed, unless the reader is in one.
async function watch() {
  await new Promise((resume) => setTimeout(resume, 2000));
  const text = document.hidden ? "" : await fetch(location.href).then((response) => response.text(), () => "");
  const fresh = new DOMParser().parseFromString(text, "text/html");
  for (const part of document.querySelectorAll("[data-watched]")) {
    const latest = fresh.getElementById(part.id);
    if (latest && latest.innerHTML !== part.innerHTML && !part.contains(document.activeElement)) part.replaceWith(latest);
  }
  watch();
}

if (document.querySelector("[data-watched]")) watch();
document.querySelectorAll("[data-status]").forEach(follow);
document.addEventListener("click", turnTable);
