"use strict";

const pane = document.getElementById("source");
const text = document.getElementById("text");
const where = document.getElementById("where");
const steps = document.getElementById("steps");
const links = [...document.querySelectorAll("[data-spans]")];

/** The link that opened the source, the first mark of each place that it names, and which of them is in view. */
let reading = null;

/** Wrap a row's characters in marks. Columns count code points, as Python does. */
function markRow(row, from, to) {
  const nodes = [];
  for (const walker = document.createTreeWalker(row, NodeFilter.SHOW_TEXT); walker.nextNode(); ) {
    nodes.push(walker.currentNode);
  }
  const marks = [];
  let column = 0;
  for (const node of nodes) {
    const characters = [...node.data];
    const [start, end] = [from, to].map((edge) => Math.max(edge - column, 0));
    const mark = document.createElement("mark");
    mark.textContent = characters.slice(start, end).join("");
    column += characters.length;
    if (!mark.textContent) continue;
    node.replaceWith(characters.slice(0, start).join(""), mark, characters.slice(end).join(""));
    marks.push(mark);
  }
  return marks;
}

function markSpan([firstRow, from, lastRow, to]) {
  let first;
  for (let row = firstRow; row <= lastRow; row++) {
    const [mark] = markRow(document.getElementById(`r${row}`), row === firstRow ? from : 0, row === lastRow ? to : Infinity);
    first ??= mark;
  }
  return first ?? document.getElementById(`r${firstRow}`);
}

function unmark() {
  for (const mark of text.querySelectorAll("mark")) {
    const parent = mark.parentNode;
    mark.replaceWith(...mark.childNodes);
    parent.normalize();
  }
  reading?.link.removeAttribute("aria-current");
}

function showPlace(index) {
  const { link, places } = reading;
  reading.index = (index + places.length) % places.length;
  const count = places.length > 1 ? `${reading.index + 1} of ${places.length} · ` : "";
  where.textContent = count + (link.getAttribute("aria-label") || link.title || link.textContent);
  steps.hidden = places.length < 2;
  if (places.length) scrollTextTo(places[reading.index]);
}

/** A large source is laid out only near the view, so the place can move for a few frames after a jump. */
function scrollTextTo(place, frames = 3) {
  if (!place.isConnected) return;
  place.closest("div").style.contentVisibility = "visible";
  text.scrollTop += place.getBoundingClientRect().top - text.getBoundingClientRect().top - text.clientHeight / 4;
  if (frames) requestAnimationFrame(() => scrollTextTo(place, frames - 1));
}

/** On a phone the source is a sheet, which must not cover what was tapped. */
function keepAboveSheet(link) {
  if (getComputedStyle(pane).position !== "fixed") return;
  const gap = 12;
  const covered = (link.closest(".finding, tr") ?? link).getBoundingClientRect().bottom - pane.getBoundingClientRect().top;
  if (covered + gap > 0) scrollBy(0, Math.min(covered + gap, link.getBoundingClientRect().top - gap));
}

function openSource({ index, row }) {
  const link = links[index];
  const places = row === undefined ? JSON.parse(link.dataset.spans) : [[[row, 0, row, Infinity]]];
  unmark();
  reading = { link, places: places.map((spans) => spans.map(markSpan)[0]) };
  link.setAttribute("aria-current", "true");
  document.body.classList.add("reading");
  showPlace(0);
  keepAboveSheet(link);
  text.focus({ preventScroll: true });
}

function closeSource() {
  if (!reading) return;
  unmark();
  document.body.classList.remove("reading");
  where.textContent = "Source";
  steps.hidden = true;
  reading.link.focus({ preventScroll: true });
  reading = null;
}

// An open source is one entry in the history, however many citations are followed, so Back closes it.
function follow(state) {
  if (reading && history.state) {
    history.replaceState(state, "");
  } else {
    history.scrollRestoration = "manual"; // or Back would scroll to the first citation, away from the latest
    history.pushState(state, "");
    history.scrollRestoration = "auto";
  }
  openSource(state);
}

/** An address that leads into the source is followed like the first link to that row, else like the link to it all. */
function followAddress() {
  const { hash } = location;
  const index = links.findIndex((link) => link.getAttribute("href") === hash);
  history.replaceState(null, "", "#"); // or Back, which closes the source, would open it again
  links[index]?.scrollIntoView({ block: "center" });
  follow(index < 0 ? { index: 0, row: Number(hash.slice(2)) } : { index });
  history.replaceState(history.state, "", hash);
}

function followHistory() {
  if (links[history.state?.index]) openSource(history.state);
  else if (document.getElementById(location.hash.slice(1))?.matches("#source, #text p")) followAddress();
  else closeSource();
  setTimeout(() => (history.scrollRestoration = "auto"));
}

function leave() {
  if (!reading) return;
  closeSource(); // at once, so that a second Escape cannot go back a second time
  history.back();
}

/** The source stands last in the page, so the browser's own way back from it leads to the report's foot. */
function tabBack(event) {
  const first = [...pane.querySelectorAll("button")].find((button) => button.offsetParent);
  if (reading && event.key === "Tab" && event.shiftKey && event.target === first) {
    event.preventDefault();
    reading.link.focus();
  }
}

/** Where a browser or a frame forbids the clipboard, the list is shown and selected instead. */
async function copyTasks() {
  const list = document.getElementById("task-list");
  const status = document.getElementById("copied");
  try {
    await navigator.clipboard.writeText(list.value);
    const count = list.value.split("\n").length;
    status.textContent = `Copied ${count} ${count === 1 ? "task" : "tasks"}.`;
  } catch {
    list.hidden = false;
    list.select();
    status.textContent = "The browser did not let the page copy. Copy the tasks from this box.";
  }
}

/** Hide each part of the report and the answers that neither is nor holds one of the wanted findings. */
function filter(wanted) {
  const parts = "section, p, ul, ol, li, blockquote, pre, hr, .wide, tbody tr, p > span";
  for (const part of document.querySelectorAll(`:is(article, .answer) :is(${parts})`)) {
    part.hidden = Boolean(wanted) && !part.closest(wanted) && !part.querySelector(wanted);
  }
}

document.addEventListener("click", (event) => {
  const link = event.target.closest("[data-spans]");
  if (link && !(event.ctrlKey || event.metaKey || event.shiftKey)) {
    event.preventDefault();
    follow({ index: links.indexOf(link) });
  }
});
document.addEventListener("keydown", (event) => event.key === "Escape" && leave());
document.getElementById("close").addEventListener("click", leave);
for (const button of steps.children) {
  button.addEventListener("click", () => showPlace(reading.index + Number(button.dataset.step)));
}
pane.addEventListener("keydown", tabBack);
addEventListener("popstate", followHistory);

const choices = document.getElementById("filter");
choices?.addEventListener("change", (event) => filter(event.target.value));
// A flag's link must find its finding, which the filter for tasks may have hidden.
document.getElementById("flags")?.addEventListener("click", (event) => {
  if (document.getElementById(event.target.hash?.slice(1))?.closest("[hidden]")) choices.querySelector("input").click();
});
choices?.removeAttribute("hidden");
const copy = document.getElementById("copy");
copy?.addEventListener("click", copyTasks);
copy?.removeAttribute("hidden");
document.body.classList.add("scripted");
followHistory();
