import { byId, element, marked, onDrop, post, say, setFiles, translate } from "./page.js";

const AT_ONCE = 6;
const status = byId("table-status");
let table = null;
let rows = [];
let hasUnsavedEdits = false;

function fileName(address) {
  const isUrl = address.includes("://");
  const name = (isUrl ? address.split(/[?#]/)[0] : address).split(/[/\\]/).pop();
  try {
    return (isUrl ? decodeURIComponent(name) : name).normalize();
  } catch {
    return name;
  }
}

/** A browser gives no folders, so two pictures of one name cannot be told apart. */
function findPhotos(files) {
  const photos = Map.groupBy(files, (file) => file.name.normalize());
  const named = Map.groupBy(new Set(rows.map((row) => row.image?.split("?")[0] ?? "")), fileName);
  for (const row of rows) {
    if (row.imageData) {
      row.photo = new Blob([Uint8Array.from(atob(row.imageData), (sign) => sign.charCodeAt(0))]);
    } else if (row.image && files.length) {
      const name = fileName(row.image);
      const found = photos.get(name) ?? [];
      if (found.length === 1 && named.get(name)?.length === 1) row.photo = found[0];
      else row.problems = [`${found.length ? "several photos are" : "no photo is"} called ${name}`];
    }
  }
}

async function translateRow(row) {
  const ask = (photo) => translate(row.text, table.target, photo, { keep: row.keep });
  row.problems ??= [];
  try {
    row.reply = await ask(row.photo).catch((error) => {
      if (!row.photo) throw error;
      row.problems.push(error.message);
      return ask();
    });
  } catch (error) {
    row.reply = { translatedText: "", problems: [error.message] };
  }
  row.problems.push(...(row.reply.problems ?? []));
  row.translation = row.reply.translatedText;
  row.isChanged = Boolean(row.reply.changes) && row.reply.withoutImage !== row.translation;
  byId("progress").value += 1;
}

function shown(row) {
  const box = element("textarea", { value: row.translation, rows: 2, lang: table.target });
  box.oninput = () => {
    row.translation = box.value;
    hasUnsavedEdits = true;
  };
  const before = row.isChanged && marked(row.reply.withoutImage, row.reply.changes.map((c) => c.before));
  const notes = [
    ...(before ? [element("div", { className: "hint text" }, "Without the picture: ", ...before)] : []),
    ...row.problems.map((problem) => element("div", { className: "problem" }, problem)),
  ];
  const source = [element("small", {}, row.place), element("div", { className: "text" }, row.text)];
  const photo = row.photo && { className: "photo", alt: `Photo of ${row.place}`, loading: "lazy" };
  return element(
    "li",
    { className: "pair" },
    photo ? element("img", { ...photo, src: URL.createObjectURL(row.photo) }) : "",
    element("div", {}, element("label", {}, ...source, box), ...notes),
  );
}

async function review() {
  table = {
    file: byId("file").files[0],
    target: byId("target").value,
    text_column: byId("text-column").value,
    image_column: byId("image-column").value,
  };
  for (const image of byId("rows").querySelectorAll("img")) URL.revokeObjectURL(image.src);
  byId("rows").replaceChildren();
  rows = await (await post("table/rows", table)).json();
  findPhotos([...byId("photos").files]);
  Object.assign(byId("progress"), { hidden: false, max: rows.length || 1, value: 0 });
  const waiting = rows.values();
  const work = async () => {
    for (const row of waiting) await translateRow(row);
  };
  await Promise.all(Array.from({ length: AT_ONCE }, work));
  const urgency = (row) => 2 * row.isChanged + Boolean(row.problems.length);
  byId("rows").replaceChildren(...rows.toSorted((a, b) => urgency(b) - urgency(a)).map(shown));
  const count = (test) => rows.filter(test).length;
  say(status, `${rows.length} translated, ${count((row) => row.photo)} with a photo. ` +
    `Shown first: ${count((row) => row.isChanged)} changed by the picture, ` +
    `${count((row) => row.problems.length)} to look at.`);
  byId("download").disabled = false;
}

onDrop(byId("table"), (files) => {
  const isPhoto = (file) => file.type.startsWith("image/");
  const other = files.find((file) => !isPhoto(file));
  if (other) setFiles(byId("file"), [other]);
  if (files.some(isPhoto)) setFiles(byId("photos"), files.filter(isPhoto));
});

byId("table").onsubmit = async (event) => {
  event.preventDefault();
  if (hasUnsavedEdits && !confirm("Your corrections are not downloaded. Translate again and lose them?")) return;
  hasUnsavedEdits = false;
  byId("start").disabled = byId("download").disabled = true;
  say(status, "Translating…");
  await review().catch((error) => say(status, error.message, true));
  byId("start").disabled = false;
  byId("progress").hidden = true;
};

byId("download").onclick = async () => {
  try {
    const translations = JSON.stringify(rows.map((row) => row.translation));
    const file = await (await post("table/file", { ...table, translations })).blob();
    const download = table.file.name.replace(/(\.[^.]*)?$/, `.${table.target}$1`);
    element("a", { href: URL.createObjectURL(file), download }).click();
    hasUnsavedEdits = false;
  } catch (error) {
    say(status, error.message, true);
  }
};

addEventListener("beforeunload", (event) => hasUnsavedEdits && event.preventDefault());
