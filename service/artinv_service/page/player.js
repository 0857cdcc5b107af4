// Plays a recording or a part of it, and reports the time as it goes.
const SLOW = 0.4;
const MARGIN = 0.06; // s around a part, without which a short phone is only a click

export class Player {
  #audio = new Audio();
  #part = null;

  /** `onTime(seconds)` is called on every frame of the screen, and `onState(isPlaying)` on a change. */
  constructor(onTime, onState) {
    this.onTime = onTime;
    this.#audio.onpause = () => onState(false);
    this.#audio.onplay = () => {
      onState(true);
      this.#follow();
    };
  }

  /** Resolves to the samples, or to null where the browser cannot decode them. */
  async load(blob) {
    this.pause();
    URL.revokeObjectURL(this.#audio.src);
    this.#audio.src = URL.createObjectURL(blob);
    const decoder = new OfflineAudioContext(1, 1, 16000);
    const decoded = await decoder.decodeAudioData(await blob.arrayBuffer()).catch(() => null);
    return decoded?.getChannelData(0) ?? null;
  }

  get isPlaying() {
    return !this.#audio.paused;
  }

  pause() {
    this.#part = null;
    this.#audio.pause();
  }

  play(from) {
    this.#start(from, 1, null);
  }

  /** Slowly, and then back to `rest`. */
  playPart({ start, end }, rest) {
    this.#start(Math.max(0, start - MARGIN), SLOW, { end: end + MARGIN, rest });
  }

  #start(from, rate, part) {
    this.#part = part;
    Object.assign(this.#audio, { currentTime: from, playbackRate: rate });
    this.#audio.play().catch(() => {}); // paused before it began, or a format that cannot be played
  }

  #follow() {
    const part = this.#part;
    if (part && (this.#audio.ended || this.#audio.currentTime >= part.end)) {
      this.pause();
      this.onTime(part.rest);
    } else if (this.isPlaying) {
      this.onTime(this.#audio.currentTime);
      requestAnimationFrame(() => this.#follow());
    }
  }
}
