import { byId, call, say } from "./page.js";

const form = byId("question");
let item = null;

async function show(request) {
  form.inert = true;
  const state = await request.then((reply) => reply.json()).catch((error) => {
    say(byId("status"), `Not saved: ${error.message}`, true);
  });
  form.inert = false;
  if (!state) return;
  say(byId("status"), `${state.done} of ${state.total} judged.`);
  form.hidden = Boolean(state.report);
  Object.assign(byId("report"), { hidden: !state.report, textContent: state.report ?? "" });
  if (state.report) return byId("report").focus();
  item = state.item;
  form.reset();
  if (state.answer) [form.accuracy.value, form.fluency.value] = state.answer;
  byId("heading").textContent = `Sentence ${item + 1}`;
  byId("source").textContent = state.source;
  [byId("first").textContent, byId("second").textContent] = state.texts;
  Object.assign(byId("photo"), { hidden: !state.photo, src: state.photo ?? "data:," });
  byId("back").disabled = item === 0;
  byId("heading").focus();
}

form.onsubmit = (event) => {
  event.preventDefault();
  const body = JSON.stringify({ item, accuracy: form.accuracy.value, fluency: form.fluency.value });
  show(call("answer", { method: "POST", headers: { "Content-Type": "application/json" }, body }));
};
byId("back").onclick = () => show(call(`state?item=${item - 1}`));
show(call("state"));
