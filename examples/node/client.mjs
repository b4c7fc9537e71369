// A client for Node, or for Electron's main process. The types are in comments, so it runs as it is.

import { spawn } from "node:child_process";

/** @import { ErrorReply, Operations, ProgressCount } from "../../schemas/types.js" */

/**
 * @template Request
 * @typedef {Request extends unknown ? Omit<Request, "operation" | "requestId"> : never} OwnKeys
 */

/**
 * @typedef {object} PendingCall
 * @property {(reply: any) => void} resolve
 * @property {(error: Error) => void} reject
 * @property {(progress: ProgressCount) => void} [onProgress]
 */

const STDERR_KEPT = 2000;

/** The service refused one request. It goes on serving others. */
export class ServiceError extends Error {
  name = "ServiceError";

  /** @param {ErrorReply} reply */
  constructor({ error, code, path }) {
    super(error);
    this.code = code;
    /** A JSON Pointer to the fault. */
    this.path = path;
  }
}

export class TreesClient {
  #child;
  /** @type {Promise<void>} */
  #exited;
  #nextId = 1;
  /** Oldest first. @type {Map<number, PendingCall>} */
  #pending = new Map();
  /** Why no more calls can be made. @type {Error | undefined} */
  #ended;

  /** @param {string[]} command The program and its arguments, without `--framing`. */
  constructor(command = ["trees-service"]) {
    const [program, ...rest] = command;
    this.#child = spawn(program, [...rest, "--framing", "lines"], { windowsHide: true });

    // Not readline, which in some versions also breaks at U+2028, a character that JSON allows.
    let unfinished = "";
    this.#child.stdout.setEncoding("utf8").on("data", (/** @type {string} */ text) => {
      const lines = text.split("\n");
      lines[0] = unfinished + lines[0];
      unfinished = lines.pop() ?? "";
      for (const line of lines) this.#receive(line);
    });

    let stderr = "";
    this.#child.stderr.setEncoding("utf8").on("data", (text) => {
      stderr = (stderr + text).slice(-STDERR_KEPT);
    });

    // A write fails only if the process is gone, and "close" then says why.
    this.#child.stdin.on("error", () => {});
    this.#child.on("error", (cause) => {
      this.#fail(new Error(`Could not start ${program}: ${cause.message}`, { cause }));
    });
    this.#exited = new Promise((resolve) => {
      // Unlike "exit", this comes after the last reply has been read.
      this.#child.on("close", (status, signal) => {
        const how = signal ?? `status ${status}`;
        this.#fail(new Error(`trees-service ended (${how}). ${stderr}`.trim()));
        resolve();
      });
    });
  }

  /**
   * Send one request. Rejects with a ServiceError if it is refused, or an Error if the process ends.
   *
   * @template {keyof Operations} Name
   * @param {Name} operation
   * @param {OwnKeys<Operations[Name]["request"]>} request
   * @param {(progress: ProgressCount) => void} [onProgress] For a request with `progress: true`.
   * @returns {Promise<Operations[Name]["reply"]>}
   */
  call(operation, request, onProgress) {
    return new Promise((resolve, reject) => {
      if (this.#ended) throw this.#ended;
      const requestId = this.#nextId++;
      const line = JSON.stringify({ ...request, operation, requestId });
      this.#pending.set(requestId, { resolve, reject, onProgress });
      this.#child.stdin.write(`${line}\n`);
    });
  }

  /** Let the pending calls finish, and wait for the process to exit. */
  close() {
    this.#ended ??= new Error("The client is closed.");
    this.#child.stdin.end();
    return this.#exited;
  }

  /** End the process now. Pending calls are rejected. */
  kill() {
    this.#child.kill();
    return this.#exited;
  }

  /** @param {string} line */
  #receive(line) {
    let message;
    try {
      message = JSON.parse(line);
    } catch (cause) {
      this.#fail(new Error(`Not a reply from trees-service: ${line.slice(0, 200)}`, { cause }));
      this.#child.kill();
      return;
    }
    // A request that could not be parsed has no id to echo, but replies come in order.
    const requestId = message.requestId ?? this.#pending.keys().next().value;
    const call = this.#pending.get(requestId);
    if (!call) return;
    if ("progress" in message) {
      // Apart from the reading loop, so that a callback that throws loses no replies.
      queueMicrotask(() => call.onProgress?.(message.progress));
      return;
    }
    this.#pending.delete(requestId);
    if ("error" in message) call.reject(new ServiceError(message));
    else call.resolve(message);
  }

  /** @param {Error} error */
  #fail(error) {
    this.#ended ??= error;
    for (const call of this.#pending.values()) call.reject(error);
    this.#pending.clear();
  }
}
