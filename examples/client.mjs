// Prints a recording's score and hints: node client.mjs URL AUDIO TEXT
import { readFile } from "node:fs/promises";

const [url, audio, text] = process.argv.slice(2);
const body = new FormData();
body.append("audio", new Blob([await readFile(audio)])); // in a browser, a File or a recorder's Blob
body.append("text", text);
const response = await fetch(`${url}/v1/analyze`, { method: "POST", body });
const result = await response.json();
if (!response.ok) throw new Error(result.detail);
console.log("Score:", result.score);
for (const { ipa, start, hint } of result.phones) {
  if (hint) console.log(`/${ipa}/ at ${start} s: ${hint.message}`);
}
