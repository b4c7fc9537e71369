// The service, by whichever way this page has to it; and the banner that says when it is not there.

import { byId } from "./drawing.js";
import { Engine } from "./engine.js";
import { Host } from "./host.js";
import { Http } from "./http.js";

const REMEMBERED = 60; // replies, so that looking around costs no request
const SLOW = 800; // milliseconds
const STALLED = 8000;

const kind = location.protocol.endsWith("-extension:") ? "native" : document.body.dataset.engine;
const adapter = {
  native: () => new Host(),
  http: () => new Http(),
  worker: () => new Engine((step) => showBanner(`${step}…`, { waiting: true })),
}[kind]();
const replies = new Map(); // the latest last
let hasAnswered = false;
let isLoading = kind === "worker";

/** A refusal is shown in the banner, unless the caller `showsRefusal` itself. */
export async function call(request, { showsRefusal = false } = {}) {
  const key = JSON.stringify(request);
  const reply = replies.get(key) ?? (await watched(request, showsRefusal));
  replies.delete(key);
  replies.set(key, reply);
  if (replies.size > REMEMBERED) replies.delete(replies.keys().next().value);
  return reply;
}

/** Gives up on any call that is waiting. */
export const interrupt = () => adapter.close();

async function watched(request, showsRefusal) {
  const wait = (delay, text, how) => setTimeout(() => showBanner(text, how), delay);
  const timers = isLoading
    ? []
    : [
        wait(SLOW, "Waiting for the service…", { waiting: true }),
        wait(STALLED, "The service is not answering.", { waiting: true, retry: true }),
      ];
  try {
    const reply = await adapter.call(request);
    [hasAnswered, isLoading] = [true, false];
    showBanner("");
    return reply;
  } catch (error) {
    isLoading = kind === "worker" && !error.code;
    if (error.code) showBanner(showsRefusal ? "" : error.message);
    else explainLoss(error.message);
    throw error;
  } finally {
    timers.forEach(clearTimeout);
  }
}

function explainLoss(reason) {
  // A host that has crashed, even at its start, is installed already.
  if (kind === "native" && !hasAnswered && /not found|forbidden|no such/i.test(reason)) {
    const brands = navigator.userAgentData?.brands ?? [];
    const browser = brands.some(({ brand }) => brand === "Google Chrome") ? "chrome" : "chromium";
    const command = `trees-service install-host --browser ${browser} --extension-id ${chrome.runtime.id}`;
    showBanner("The browser cannot reach trees-service.", { reason, command, retry: true });
    return;
  }
  const title = {
    native: "trees-service has stopped.",
    http: "trees-service does not answer. Is it still running in its terminal?",
    worker: "The engine could not run.",
  }[kind];
  showBanner(title, { reason, retry: true });
}

/** While it shows, the pictures are faded, as they are out of date. */
function showBanner(title, { reason = "", command = "", waiting = false, retry = false } = {}) {
  document.body.classList.toggle("stale", Boolean(title));
  byId("setup").hidden = !title;
  byId("setup-title").textContent = title;
  byId("setup-reason").textContent = reason;
  byId("setup-command").textContent = command;
  byId("setup-install").hidden = !command;
  byId("setup-progress").hidden = !waiting;
  byId("retry").hidden = !retry;
}
