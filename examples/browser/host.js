// Calls to trees-service over Native Messaging.

const HOST_NAME = "trees_service";

/** The browser could not start the service, or has lost it. */
export class HostUnavailable extends Error {}

/** The service refused one request. `path` is a JSON Pointer to the fault. */
export class ServiceError extends Error {
  name = "ServiceError";

  constructor({ error, code, path }) {
    super(error);
    this.code = code;
    this.path = path;
  }
}

export class Host {
  #port = null;
  #nextId = 1;
  #pending = new Map(); // oldest first

  /** Resolves with the reply. Starts the service if it is not running. */
  call(request) {
    return new Promise((resolve, reject) => {
      const requestId = this.#nextId++;
      this.#port ??= this.#connect();
      this.#port.postMessage({ ...request, requestId });
      this.#pending.set(requestId, { resolve, reject, text: "" });
    });
  }

  /** Rejects the calls that are waiting, and ends the process. */
  close() {
    this.#port?.disconnect();
    this.#lose("The port was closed.");
  }

  #lose(reason) {
    for (const call of this.#pending.values()) call.reject(new HostUnavailable(reason));
    this.#pending.clear();
    this.#port = null;
  }

  #connect() {
    const port = chrome.runtime.connectNative(HOST_NAME);
    port.onMessage.addListener((message) => this.#receive(message));
    port.onDisconnect.addListener(() => {
      // Firefox gives the reason on the port, and Chrome in lastError.
      this.#lose((port.error ?? chrome.runtime.lastError)?.message ?? "The port closed.");
    });
    return port;
  }

  #receive(message) {
    // A request that could not be parsed has no id to echo, but replies come in order.
    const requestId = message.requestId ?? this.#pending.keys().next().value;
    const call = this.#pending.get(requestId);
    if (message.chunk) {
      // A reply over the browser's limit of 1 MiB comes in pieces.
      call.text += message.text;
      if (message.chunk.index + 1 === message.chunk.count) this.#receive(JSON.parse(call.text));
    } else if (!message.progress) {
      this.#pending.delete(requestId);
      if ("error" in message) call.reject(new ServiceError(message));
      else call.resolve(message);
    }
  }
}
