// Asking the server.

export class Refusal extends Error {
  constructor(status, reason) {
    super(reason);
    this.status = status;
  }
}

/** The response to `path`, or a `Refusal` with the server's reason. Arrays repeat their key. */
export async function ask(path, query = {}, options = {}) {
  const pairs = Object.entries(query).flatMap(([key, value]) => [value].flat().map((each) => [key, each]));
  const response = await fetch(`${path}?${new URLSearchParams(pairs)}`, options);
  if (response.ok) return response;
  const { error } = await response.json().catch(() => ({}));
  throw new Refusal(response.status, error ?? "the server failed; its terminal says why");
}

export const askJson = async (...request) => (await ask(...request)).json();

export function openWorld(settings, signal) {
  const headers = { "Content-Type": "application/json" };
  return askJson("view/worlds", {}, { method: "POST", headers, body: JSON.stringify(settings), signal });
}
