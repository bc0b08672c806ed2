// Calls to the server. The token lasts as long as this tab.

export const token = {
  get: () => sessionStorage.getItem("token"),
  set: (secret) => sessionStorage.setItem("token", secret),
  forget: () => sessionStorage.removeItem("token"),
};

const PATIENCE_MS = 15_000;

export class Problem extends Error {
  constructor(status, detail) {
    super(`${detail[0].toUpperCase()}${detail.slice(1)}.`);
    this.status = status;
  }
}

async function call(path, { secret = token.get(), headers, ...options } = {}) {
  let response;
  try {
    response = await fetch(`/api${path}`, {
      ...options,
      headers: { Authorization: `Bearer ${encodeURIComponent(secret)}`, ...headers },
      signal: AbortSignal.timeout(PATIENCE_MS),
    });
  } catch {
    throw new Problem(0, "the server does not answer");
  }
  if (response.ok) return response;
  const { detail } = await response.json().catch(() => ({ detail: `error ${response.status}` }));
  throw new Problem(response.status, detail);
}

export const get = async (path, options) => (await call(path, options)).json();

export const download = async (path) => (await call(path)).blob();

export async function post(path, body, headers) {
  const response = await call(path, {
    method: "POST",
    body: JSON.stringify(body),
    headers: { "Content-Type": "application/json", ...headers },
  });
  return response.json();
}

export const personPath = (id) => `/people/${encodeURIComponent(id)}`;
