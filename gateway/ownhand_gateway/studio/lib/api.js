// The gateway's HTTP API.

let key = "";

export function useKey(secret) {
  key = secret;
}

export class ApiError extends Error {
  constructor(message, code = 0) {
    super(message);
    this.code = code;
  }

  /** Whether the same request can never succeed. */
  get final() {
    return [400, 404, 409, 413].includes(this.code);
  }
}

async function send(method, path, body, signal) {
  let response;
  try {
    // Relative, so that the gateway may sit under a prefix of a proxy.
    response = await fetch(`../v1/${path}`, {
      method,
      signal,
      cache: "no-store",
      headers: { authorization: `Bearer ${key}`, ...(body && { "content-type": "application/json" }) },
      body: body && JSON.stringify(body),
    });
  } catch (error) {
    throw error.name === "AbortError" ? error : new ApiError("the server cannot be reached");
  }
  if (response.ok) return response;
  const answer = await response.json().catch(() => ({}));
  throw failure(answer.error ?? { message: `the server answered ${response.status}`, code: response.status });
}

// The API puts a field's name before its message, which means nothing to a person at the screen.
const failure = ({ message, code, field }) =>
  new ApiError(field && message.startsWith(`${field}: `) ? message.slice(field.length + 2) : message, code);

export const get = async (path, signal) => (await send("GET", path, undefined, signal)).json();
export const post = async (path, body = {}, signal) => (await send("POST", path, body, signal)).json();
export const remove = (path) => send("DELETE", path);
export const file = async (path, body) => (await send("POST", path, body)).blob();

/** Every item of a list, over all its pages. */
export async function list(path, field, signal) {
  const items = [];
  let token = "";
  do {
    const page = await get(`${path}?page_size=500&page_token=${token}`, signal);
    items.push(...page[field]);
    token = page.next_page_token;
  } while (token);
  return items;
}

/** Each message of a stream. */
export async function* stream(path, body, signal) {
  const response = await send(body ? "POST" : "GET", path, body, signal);
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  for (;;) {
    const { value, done } = await reader.read().catch((error) => {
      throw error.name === "AbortError" ? error : new ApiError("the connection to the server broke");
    });
    if (done) return;
    const lines = (rest + value).split("\n");
    rest = lines.pop();
    for (const message of lines.filter(Boolean).map((line) => JSON.parse(line))) {
      if (message.error) throw failure(message.error);
      yield message;
    }
  }
}

export const hex = (bytes) => Array.from(new Uint8Array(bytes), (byte) => byte.toString(16).padStart(2, "0")).join("");
export const requestId = () => hex(crypto.getRandomValues(new Uint8Array(16)));
export const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

/** A chosen file, as JSON carries bytes. */
export function base64(blob) {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(reader.result.slice(reader.result.lastIndexOf(",") + 1));
    reader.onerror = () => reject(reader.error);
    reader.readAsDataURL(blob);
  });
}
