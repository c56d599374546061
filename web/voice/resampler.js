/** Changes the rate of a stream of samples by linear interpolation, with no seam between its pieces. */
export class Resampler {
  #step;
  #previous = 0;
  /** Where the next output lies, in input samples after the previous piece's last. */
  #position = 1;

  /**
   * @param {number} from samples a second
   * @param {number} to
   */
  constructor(from, to) {
    this.#step = from / to;
  }

  /** @param {Float32Array} input */
  convert(input) {
    const count = Math.max(0, Math.floor((input.length - this.#position) / this.#step) + 1);
    const output = new Float32Array(count);
    for (let i = 0; i < count; i++) {
      const at = this.#position + i * this.#step;
      const index = Math.min(Math.floor(at), input.length - 1);
      const before = index === 0 ? this.#previous : input[index - 1];
      output[i] = before + (input[index] - before) * (at - index);
    }
    this.#position += count * this.#step - input.length;
    this.#previous = input.at(-1) ?? this.#previous;
    return output;
  }
}
