// What a frame of voice is: 20 ms of one channel at 48 kHz, as Opus.

export const SAMPLE_RATE = 48_000;
/** In milliseconds. */
export const FRAME = 20;
export const FRAME_SAMPLES = (SAMPLE_RATE * FRAME) / 1000;

export const DECODING = { codec: "opus", sampleRate: SAMPLE_RATE, numberOfChannels: 1 };
export const ENCODING = {
  ...DECODING,
  bitrate: 24_000,
  opus: { frameDuration: FRAME * 1000, application: "voip", signal: "voice" },
};

/** Returns why this browser cannot do voice, in words for the player, or "" when it can. */
export async function lack() {
  try {
    const answers = await Promise.all([
      AudioEncoder.isConfigSupported(ENCODING),
      AudioDecoder.isConfigSupported(DECODING),
    ]);
    if (answers.every(({ supported }) => supported) && "AudioWorkletNode" in globalThis) return "";
  } catch {
    // There is no WebCodecs at all, which comes to the same.
  }
  return "This browser cannot do voice: it lacks WebCodecs Opus. Update it, or use Chrome, Edge or Firefox.";
}
