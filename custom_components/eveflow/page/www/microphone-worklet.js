// Runs on the browser's audio thread, and gathers the microphone's samples into blocks.

const BLOCK = 8192;
const FULL_SCALE = 32767;

class Blocks extends AudioWorkletProcessor {
  #pcm = new Int16Array(BLOCK);
  #length = 0;
  #peak = 0;

  process([[samples = []]]) {
    for (const sample of samples) {
      const clipped = Math.max(-1, Math.min(1, sample));
      this.#peak = Math.max(this.#peak, Math.abs(clipped));
      this.#pcm[this.#length++] = Math.round(clipped * FULL_SCALE);
      if (this.#length === BLOCK) {
        this.port.postMessage({ pcm: this.#pcm, peak: this.#peak });
        this.#length = this.#peak = 0;
      }
    }
    return true;
  }
}

registerProcessor("eveflow-blocks", Blocks);
