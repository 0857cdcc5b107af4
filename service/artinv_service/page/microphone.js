// The microphone as blocks of PCM, for both recording and the live mirror.

/** Resolves to { rate, stop }. */
export async function listen(onBlock) {
  if (!navigator.mediaDevices) {
    throw new Error("Browsers allow the microphone only over HTTPS or on localhost. Choose a file instead.");
  }
  let stream;
  try {
    // The browser's own clean-up eats quiet consonants such as /θ/ and /f/.
    const audio = { echoCancellation: false, noiseSuppression: false, autoGainControl: false };
    stream = await navigator.mediaDevices.getUserMedia({ audio });
  } catch {
    throw new Error("The microphone cannot be used. Allow it for this page, or choose a file.");
  }
  const context = new AudioContext();
  await context.audioWorklet.addModule(new URL("capture.js", import.meta.url));
  const options = { numberOfOutputs: 0, channelCount: 1, channelCountMode: "explicit" };
  const node = new AudioWorkletNode(context, "capture", options);
  node.port.onmessage = (event) => onBlock(event.data);
  context.createMediaStreamSource(stream).connect(node);
  const stop = () => {
    node.port.onmessage = null;
    stream.getTracks().forEach((track) => track.stop());
    context.close();
  };
  return { rate: context.sampleRate, stop };
}

/** WAV, since a player cannot seek in the WebM that a browser records. */
export function asWav(blocks, rate) {
  const size = blocks.reduce((total, block) => total + block.byteLength, 0);
  const format = [Uint32Array.of(16), Uint16Array.of(1, 1), Uint32Array.of(rate, 2 * rate), Uint16Array.of(2, 16)];
  const parts = ["RIFF", Uint32Array.of(36 + size), "WAVEfmt ", ...format, "data", Uint32Array.of(size)];
  return new Blob([...parts, ...blocks], { type: "audio/wav" });
}
