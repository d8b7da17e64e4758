import { byId, element, marked, onDrop, say, setFiles, translate } from "./page.js";

const photo = byId("photo");
const status = byId("caption-status");
let latest = 0;

function showPhoto() {
  const shown = byId("photo-shown");
  URL.revokeObjectURL(shown.src);
  shown.hidden = !photo.files.length;
  if (!shown.hidden) shown.src = URL.createObjectURL(photo.files[0]);
}

function entries(reply, lang) {
  const changes = reply.changes ?? [];
  const entry = (title, ...texts) =>
    texts.length ? [element("dt", {}, title), ...texts.map((text) => element("dd", { lang }, ...text))] : [];
  const translation = marked(reply.translatedText, changes.map((change) => change.after));
  const without = reply.changes ? [marked(reply.withoutImage, changes.map((change) => change.before))] : [];
  const others = reply.alternatives.filter((text) => text !== reply.withoutImage);
  return [
    ...entry(reply.changes ? "With the picture" : "Translation", translation),
    ...entry("Without the picture", ...without),
    ...entry("Alternatives", ...others.map((text) => [text])),
  ];
}

function summary(reply) {
  if (reply.problems) return `Please check: ${reply.problems.join("; ")}.`;
  const changes = reply.changes?.map((c) => `The picture changed “${c.word}” from ${c.before} to ${c.after}.`);
  return changes ? changes.join(" ") || "The picture changed no word." : "";
}

photo.onchange = showPhoto;
onDrop(byId("caption"), (files) => {
  setFiles(photo, files.slice(0, 1));
  showPhoto();
});

byId("caption").onsubmit = async (event) => {
  event.preventDefault();
  const [turn, target] = [++latest, byId("target").value];
  say(status, "Translating…");
  byId("answer").replaceChildren();
  try {
    const reply = await translate(byId("text").value, target, photo.files[0], { alternatives: 4 });
    if (turn !== latest) return;
    byId("answer").replaceChildren(...entries(reply, target));
    say(status, summary(reply), Boolean(reply.problems));
  } catch (error) {
    if (turn === latest) say(status, error.message, true);
  }
};
