// What the pages share. Users' text only ever goes into text nodes.

export const byId = (id) => document.getElementById(id);

export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export function say(place, message, isProblem = false) {
  place.textContent = message;
  place.classList.toggle("problem", isProblem);
}

export async function call(path, options) {
  for (;;) {
    const reply = await fetch(path, options);
    if (reply.ok) return reply;
    if (reply.status !== 429) {
      throw new Error((await reply.json().catch(() => ({}))).error ?? `Error ${reply.status}`);
    }
    await new Promise((wake) => setTimeout(wake, 1000));
  }
}

export function post(path, fields) {
  const body = new FormData();
  for (const [name, value] of Object.entries({ ...fields, api_key: byId("key").value })) {
    for (const each of [value ?? []].flat()) body.append(name, each);
  }
  return call(path, { method: "POST", body });
}

export async function translate(q, target, image, more = {}) {
  // A form would turn each line ending into CRLF; an upload keeps them.
  const fields = { q: new Blob([q]), source: byId("target").dataset.source, target, image, ...more };
  return (await post("translate", fields)).json();
}

/** Return the text's pieces, with each of the words marked. */
export function marked(text, words) {
  const pieces = [];
  for (const word of words) {
    const start = word ? text.toLowerCase().indexOf(word.toLowerCase()) : -1;
    if (start < 0) continue;
    pieces.push(text.slice(0, start), element("mark", {}, text.slice(start, start + word.length)));
    text = text.slice(start + word.length);
  }
  return [...pieces, text];
}

export function onDrop(area, take) {
  area.ondragover = (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    area.classList.add("dropping");
  };
  area.ondragleave = () => area.classList.remove("dropping");
  area.ondrop = (event) => {
    if (!event.dataTransfer.files.length) return;
    event.preventDefault();
    area.classList.remove("dropping");
    take([...event.dataTransfer.files]);
  };
}

export function setFiles(input, files) {
  const list = new DataTransfer();
  for (const file of files) list.items.add(file);
  input.files = list.files;
}
