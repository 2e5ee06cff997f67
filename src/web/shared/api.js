// Requests to the server, with the key or a link's token. None waits for ever.

import { html } from "./dom.js";
import { currentKey, forget } from "./key.js";
import { clearMessage, showConnection } from "./messages.js";
import { inWords } from "./wording.js";

/**
 * @import {Problem} from "./wording.js"
 *
 * @typedef {object} Options
 * @property {string} [method]
 * @property {object} [body]
 * @property {Record<string, string>} [query]
 * @property {Record<string, string>} [headers]
 * @property {string | null} [token] A link's, which takes the place of the key.
 * @property {string | null} [key] One to try, in place of the one that is signed in.
 * @property {number} [patience] Seconds for the whole answer, beyond the query's `wait`.
 */

/** The server refused the request, so nothing was changed. */
export class ApiError extends Error {
  /** @param {Problem} problem */
  constructor(problem) {
    super([inWords(problem), ...(problem.faults ?? []).slice(0, 5)].join("; "));
    this.problem = problem;
  }
}

/** No answer came, so a change may or may not have been made. */
export class NoAnswer extends Error {}

/** @type {(error: unknown, code: string) => boolean} */
export const hasCode = (error, code) => error instanceof ApiError && error.problem.code === code;

/** Seconds for a request that carries or makes a file. */
export const FILE_PATIENCE = 120;
const PATIENCE = 12;

/** @type {(path: string, options?: Options) => Promise<any>} */
export const json = (path, options = {}) => send(path, options, (response) => (response.status === 204 ? null : response.json()));

/** @type {(path: string, options?: Options) => Promise<Blob>} */
export const file = (path, options = {}) => send(path, { patience: FILE_PATIENCE, ...options }, (response) => response.blob());

/** Starts a job, and gives it once it has its result. @type {(path: string, options: Options) => Promise<any>} */
export async function runJob(path, options) {
  const query = { wait: "20" };
  let job = await json(path, { ...options, method: "POST", query });
  while (!job.result) job = await json(`jobs/${job.id}`, { query });
  return job;
}

/** Files are fetched by script, since a plain link can't carry the key. @type {(blob: Blob, name: string) => void} */
export function save(blob, name) {
  clearMessage();
  const href = URL.createObjectURL(blob);
  html("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** @type {(path: string, options: Options, read: (response: Response) => unknown) => Promise<any>} */
async function send(path, options, read) {
  const { method = "GET", body, query, token } = options;
  const key = token ? null : (options.key ?? currentKey());
  const isForm = body instanceof FormData;
  const headers = { ...options.headers, ...(key ? { authorization: `Bearer ${key}` } : {}), ...(body && !isForm ? { "content-type": "application/json" } : {}) };
  const url = new URL(`../../v1/${path}?${new URLSearchParams({ ...query, ...(token ? { token } : {}) })}`, import.meta.url);
  const seconds = (options.patience ?? (isForm ? FILE_PATIENCE : PATIENCE)) + Number(query?.wait ?? 0);
  const signal = AbortSignal.timeout(1000 * seconds);
  let response;
  /** @type {any} */
  let answer;
  try {
    response = await fetch(url, { method, headers, body: isForm ? body : JSON.stringify(body), signal });
    // What isn't a problem's JSON is a proxy's page, which says only that the server is away.
    answer = await (response.ok ? read(response) : response.json());
  } catch (cause) {
    if (response?.status === 413) throw new ApiError({ code: "too_large", detail: "the file is larger than the server takes" });
    showConnection(false);
    throw new NoAnswer(`the server ${signal.aborted ? "is not answering" : "can't be reached"}: try again in a moment`, { cause });
  }
  showConnection(true);
  if (response.ok) return answer;
  if (response.status !== 401) throw new ApiError({ code: "unknown", detail: `the server answered ${response.status}: try again`, ...answer });
  if (token) throw new ApiError({ code: "unauthorized", detail: "this link has expired: ask whoever sent it for a new one" });
  if (!("key" in options) && key === currentKey()) forget(key !== null);
  throw new ApiError({ code: "unauthorized", detail: "that key is unknown, or no longer works" });
}

/**
 * Calls `refresh` every few seconds while the page is looked at, and when it is returned to, until the signal ends it.
 * @param {AbortSignal} signal
 * @param {() => Promise<unknown>} refresh
 * @param {() => number} [seconds]
 */
export function keepFresh(signal, refresh, seconds = () => 4) {
  let timer = 0;
  let running = false;
  const run = async () => {
    if (running || signal.aborted) return;
    clearTimeout(timer);
    running = true;
    // A lost connection has a message of its own, and the next turn tries again.
    if (!document.hidden) await refresh().catch((error) => error instanceof NoAnswer || error instanceof ApiError || reportError(error));
    running = false;
    timer = setTimeout(run, 1000 * seconds());
  };
  timer = setTimeout(run, 1000 * seconds());
  document.addEventListener("visibilitychange", run, { signal });
  addEventListener("focus", run, { signal });
}
