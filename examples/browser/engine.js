// Calls to trees-service inside the browser, on a site from `trees-service playground --export`.

export class Engine {
  #onLoading;
  #worker = null;
  #nextId = 1;
  #pending = new Map();

  /** `onLoading` is told each step of starting, in words. */
  constructor(onLoading = () => {}) {
    this.#onLoading = onLoading;
  }

  /** Resolves with the reply. A refusal rejects with an error that has `code` and `path`. */
  call(request) {
    return new Promise((resolve, reject) => {
      const id = this.#nextId++;
      this.#worker ??= this.#start();
      this.#worker.postMessage({ id, text: JSON.stringify({ requestId: id, ...request }) });
      this.#pending.set(id, { resolve, reject });
    });
  }

  /** Rejects the calls that are waiting. The next one starts the engine again. */
  close(reason = "The engine was stopped.") {
    this.#worker?.terminate();
    this.#worker = null;
    for (const call of this.#pending.values()) call.reject(new Error(reason));
    this.#pending.clear();
  }

  #start() {
    const worker = new Worker(new URL("worker.js", import.meta.url), { type: "module" });
    worker.onerror = ({ message }) => this.close(message ?? "Its scripts could not be loaded.");
    worker.onmessage = ({ data: { id, text, loading, failure } }) => {
      if (loading) return this.#onLoading(loading);
      if (failure) return this.close(failure);
      const [call, reply] = [this.#pending.get(id), JSON.parse(text)];
      this.#pending.delete(id);
      if ("error" in reply) call.reject(Object.assign(new Error(reply.error), reply));
      else call.resolve(reply);
    };
    return worker;
  }
}
