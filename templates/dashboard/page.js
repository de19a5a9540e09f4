const $ = (id) => document.getElementById(id);
const fields = $("console").elements;
const NODE_STATES = { down: "critical", idle: "" };
let session = "";
let over = true;

// Telemetry only ever becomes text nodes.
function element(tag, children, className = "") {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...[children].flat());
  return made;
}

function fill(list, items, otherwise) {
  const rows = items.map((item) => element("li", item));
  list.replaceChildren(...(rows.length ? rows : [element("li", otherwise, "muted")]));
}

async function ask(path, body) {
  const request = { headers: { "X-Session-Id": session } };
  const response = await fetch(path, body ? { ...request, method: "POST", body: JSON.stringify(body) } : request);
  const answer = await response.json();
  if (!response.ok) throw new Error(answer.detail);
  return answer;
}

function onSubmit(form, waiting, work) {
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    const start = $("start").querySelector("button");
    const focused = document.activeElement;
    start.disabled = fields.run.disabled = true;
    Object.assign($("status"), { className: "muted", textContent: waiting() });
    try {
      await work();
      $("status").textContent = "";
    } catch (error) {
      Object.assign($("status"), { className: "bad", textContent: error.message });
    }
    start.disabled = false;
    fields.run.disabled = over;
    focused.focus({ preventScroll: true });
  });
}

function showFields() {
  const { summary, target, number } = COMMANDS[fields.command.value];
  $("summary").textContent = summary;
  fields.service.hidden = !target.endsWith("service");
  fields.service.options[0].disabled = target === "service";
  if (target === "service" && !fields.service.value) fields.service.selectedIndex = 1;
  fields.text.hidden = target !== "text";
  fields.kind.hidden = fields.command.value !== "submit_root_cause";
  const name = number?.name ?? "";
  Object.assign(fields.number, { hidden: !number, value: "", placeholder: name, ariaLabel: name });
  fields.number.required = number?.default === null;
  fields.text.required = target === "text";
}

function chosenAction() {
  const parameters = {};
  if (fields.number.value) parameters[fields.number.placeholder] = Number(fields.number.value);
  if (!fields.kind.hidden) parameters.kind = fields.kind.value;
  const target = [fields.service, fields.text].find((field) => !field.hidden)?.value ?? "";
  return { command: fields.command.value, target, parameters };
}

function showObservation(said, seen) {
  const health = seen.system_health;
  Object.assign($("health"), { textContent: Math.round(health), className: health >= 90 ? "good" : "bad" });
  $("step").textContent = `${seen.step_count} / ${seen.max_steps}`;
  const alerts = seen.alerts.map((alert) => [
    element("span", alert.severity, `badge ${alert.severity === "warning" ? "warn" : "bad"}`),
    ` ${alert.alert_type}: ${alert.message}`,
  ]);
  fill($("alerts"), alerts, "None is firing.");
  $("output").append(element("div", [element("b", `> ${said}`), seen.output]));
  $("output").scrollTop = $("output").scrollHeight;
  const meter = Object.assign(element("meter", ""), { max: 100, low: 60, high: 90, optimum: 100, value: health });
  const cells = [seen.step_count, said, Math.round(health), meter].map((cell) => element("td", cell));
  $("timeline").append(element("tr", cells));
  for (const option of fields.command.options) option.disabled = !seen.available_commands.includes(option.value);
}

function showBoard({ services, notes }) {
  for (const node of $("map").querySelectorAll(".node")) {
    const [status, health] = services[node.dataset.entity];
    node.dataset.state = NODE_STATES[status] ?? status;
    node.querySelector("title").textContent = `${node.dataset.entity}: ${status}, health ${health}`;
  }
  fill($("notes"), notes, "Keep one with add_note.");
}

function showPostmortem(review) {
  const { root_cause: cause, submitted } = review;
  const verdict = element("span", review.diagnosed ? "right" : "wrong", `badge ${review.diagnosed ? "good" : "bad"}`);
  const findings = {
    Score: element("strong", review.score.toFixed(2)),
    "Root cause": `${cause.services.join(" or ")}: ${cause.kinds.join(" or ")}`,
    "Your diagnosis": [submitted ? `${submitted.service}: ${submitted.kind} ` : "None ", verdict],
    Remedies: review.remedies.join("; or ") || "None",
    Health: `${Math.round(review.initial_health)} at the page, ${Math.round(review.final_health)} at the end`,
    Steps: `${review.steps}, with a par of ${review.par}; ${review.destructive} destructive`,
  };
  $("story").textContent = review.description;
  const rows = Object.entries(findings).map(([name, value]) => [element("th", name), element("td", value)]);
  $("findings").replaceChildren(...rows.map((cells) => element("tr", cells)));
}

async function show(said, result) {
  over = result.done;
  showObservation(said, result.observation);
  showBoard(await ask("dashboard/board"));
  if (over) showPostmortem(result.metadata.postmortem);
  $("postmortem").hidden = !over;
}

const chosen = () => Object.fromEntries(new FormData($("start")));
const starting = () => (chosen().mode === "live" ? "Starting a live system. It pages in about a minute." : "Starting…");

onSubmit($("start"), starting, async () => {
  const result = await ask("reset", { ...chosen(), seed: chosen().seed || null });
  session = result.session_id;
  $("map").innerHTML = (await ask("dashboard/map")).svg; // escaped by the server
  const names = [...$("map").querySelectorAll(".node")].map((node) => node.dataset.entity).sort();
  fields.service.replaceChildren(new Option("all services", ""), ...names.map((name) => new Option(name)));
  $("output").replaceChildren();
  $("timeline").replaceChildren();
  await show("paged", result);
  showFields();
  document.querySelector("main").hidden = false;
});

onSubmit($("console"), () => "Running…", async () => {
  const action = chosenAction();
  const said = [action.command, action.target, ...Object.values(action.parameters)].filter(Boolean).join(" ");
  await show(said, await ask("step", { action }));
  fields.text.value = "";
});

fields.command.addEventListener("change", showFields);
$("map").addEventListener("click", (event) => {
  const node = event.target.closest(".node");
  if (node) fields.service.value = node.dataset.entity;
});
addEventListener("pagehide", () =>
  fetch("session", { method: "DELETE", headers: { "X-Session-Id": session }, keepalive: true }),
);
