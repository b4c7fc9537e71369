// Calls to `trees-service playground` over HTTP. Another page's origin needs --allow-origin.

export class Http {
  #url;
  #aborter = new AbortController();

  constructor(url = "call") {
    this.#url = url;
  }

  /** Resolves with the reply. A refusal rejects with an error that has `code` and `path`. */
  async call(request) {
    const response = await fetch(this.#url, {
      method: "POST",
      headers: { "Content-Type": "application/json" },
      body: JSON.stringify({ requestId: 0, ...request }), // with an id, every error has a code
      signal: this.#aborter.signal,
    }).catch(({ message }) => Promise.reject(new Error(message)));
    const reply = await response.json();
    if ("error" in reply) throw Object.assign(new Error(reply.error), reply);
    return reply;
  }

  /** Rejects the calls that are waiting. */
  close() {
    this.#aborter.abort();
    this.#aborter = new AbortController();
  }
}
