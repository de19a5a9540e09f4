// The printer in Node. It writes OTLP as JSON itself, so that its image needs no package.
const { randomBytes } = require("node:crypto");
const { createServer } = require("node:http");
const { setTimeout: sleep } = require("node:timers/promises");

const SHEET_MS = 4;
const SERVER = 2;

const pairs = process.env.OTEL_RESOURCE_ATTRIBUTES.split(",").map((pair) => pair.split("="));
const attributes = [["service.name", process.env.OTEL_SERVICE_NAME], ...pairs].map(([key, stringValue]) => ({
  key,
  value: { stringValue },
}));
const finished = [];
const now = () => String(BigInt(Math.round((performance.timeOrigin + performance.now()) * 1000)) * 1000n);

async function print() {
  await sleep(SHEET_MS);
}

createServer(async (request, response) => {
  const [, traceId, parentSpanId] = (request.headers.traceparent ?? "").split("-");
  const startTimeUnixNano = now();
  await print();
  response.end(JSON.stringify({ ticket: true }));
  const ids = { traceId: traceId ?? randomBytes(16).toString("hex"), parentSpanId, spanId: randomBytes(8).toString("hex") };
  finished.push({ ...ids, name: "GET /ticket", kind: SERVER, startTimeUnixNano, endTimeUnixNano: now() });
}).listen(8000);

setInterval(() => {
  const resourceSpans = [{ resource: { attributes }, scopeSpans: [{ spans: finished.splice(0) }] }];
  fetch(`${process.env.OTEL_EXPORTER_OTLP_ENDPOINT}/v1/traces`, {
    method: "POST",
    headers: { "content-type": "application/json" },
    body: JSON.stringify({ resourceSpans }),
  }).catch(console.error);
}, 500);
