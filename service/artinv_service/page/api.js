// Calls to the service. The key stays in this page's memory.
let key = "";

export function useKey(value) {
  key = value;
}

export async function call(path, body) {
  const headers = key ? { Authorization: `Bearer ${key}` } : {};
  let response;
  try {
    response = await fetch(path, { method: body ? "POST" : "GET", body, headers });
  } catch {
    throw new Error("The service cannot be reached. Check that it is running, and try again.");
  }
  if (response.ok) return response;
  const problem = await response.json().catch(() => ({}));
  const fallback = `The service could not answer (status ${response.status}). Try again.`;
  throw Object.assign(new Error(problem.detail ?? fallback), { code: problem.code });
}

export function analyze(fields) {
  const form = new FormData();
  for (const [name, value] of Object.entries(fields)) form.append(name, value);
  return call("v1/analyze", form);
}

export function openStream(query) {
  const url = new URL(`v1/stream?${new URLSearchParams(query)}`, location.href);
  url.protocol = url.protocol.replace("http", "ws");
  // A subprotocol may hold no brackets, which encodeURIComponent leaves as they are.
  const token = encodeURIComponent(key).replaceAll("(", "%28").replaceAll(")", "%29");
  return new WebSocket(url, key ? ["artinv", `key.${token}`] : ["artinv"]);
}
