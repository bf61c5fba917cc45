// The browser's microphone, as 16-bit audio.

// A satellite's audio isn't cleaned up as a call's is, and the lesson should fit the voice itself.
const UNPROCESSED = {
  channelCount: 1,
  echoCancellation: false,
  noiseSuppression: false,
  autoGainControl: false,
};

/** Browsers offer a microphone only to pages that are served over HTTPS, or from this machine. */
export const canRecord = () => window.isSecureContext && Boolean(navigator.mediaDevices);

export class Microphone {
  #context;
  #stream;

  /** Gives the sample rate. `onAudio` gets each block in base64, and its peak from 0 to 1. */
  async open(onAudio) {
    this.#context = new AudioContext();
    this.#stream = await navigator.mediaDevices.getUserMedia({ audio: UNPROCESSED });
    await this.#context.audioWorklet.addModule(new URL("microphone-worklet.js", import.meta.url));
    const options = { numberOfOutputs: 0, channelCount: 1, channelCountMode: "explicit" };
    const blocks = new AudioWorkletNode(this.#context, "eveflow-blocks", options);
    blocks.port.onmessage = ({ data: { pcm, peak } }) =>
      onAudio(btoa(String.fromCharCode(...new Uint8Array(pcm.buffer))), peak);
    this.#context.createMediaStreamSource(this.#stream).connect(blocks);
    return this.#context.sampleRate;
  }

  close() {
    for (const track of this.#stream?.getTracks() ?? []) track.stop();
    this.#context?.close();
    this.#context = undefined;
  }
}
