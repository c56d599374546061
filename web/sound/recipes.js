// What each short sound is made of: a few layers of noise or tone, each of which rises and dies away.

/**
 * @typedef {object} Layer
 * @property {OscillatorType | "noise" | "crackle"} wave
 * @property {BiquadFilterType} [filter] For a noise.
 * @property {number} from Hertz at the start: a tone's pitch, or the filter's.
 * @property {number} to Hertz at the end.
 * @property {number} seconds Until it has died away.
 * @property {number} gain
 * @property {number} [at] Seconds after the sound's start.
 * @property {number} [attack] Seconds to its loudest.
 * @property {number} [Q] How narrow the filter is.
 */

/**
 * @typedef {object} Recipe
 * @property {number} reach Metres within which it is at its loudest.
 * @property {Layer[]} layers
 * @property {number} [echo] The share that comes back off the walls.
 * @property {number} [vary] By what share the pitch differs from one time to the next.
 */

/** @typedef {(from: number, to: number, seconds: number, gain: number, more?: Partial<Layer>) => Layer} Maker */

/** @type {(wave: Layer["wave"], filter?: BiquadFilterType) => Maker} */
const maker = (wave, filter) => (from, to, seconds, gain, more) => ({ wave, filter, from, to, seconds, gain, ...more });

const sine = maker("sine");
const soft = maker("triangle");
const buzz = maker("sawtooth");
const rumble = maker("noise", "lowpass");
const band = maker("noise", "bandpass");
const hiss = maker("noise", "highpass");
const debris = maker("crackle", "bandpass");

/** Metal meeting metal. @type {(at: number, hertz: number, gain: number) => Layer[]} */
const clack = (at, hertz, gain) => [
  band(hertz, hertz * 0.8, 0.07, 2 * gain, { at, Q: 4 }),
  soft(hertz / 5, hertz / 8, 0.05, 0.4 * gain, { at }),
];

/** Notes one after another. @type {(notes: number[], apart: number, seconds: number, gain: number) => Layer[]} */
const chime = (notes, apart, seconds, gain) =>
  notes.map((hertz, i) => soft(hertz, hertz, seconds, gain, { at: i * apart, attack: 0.006 }));

/** By the weapon's look. @satisfies {Record<string, Recipe>} */
export const SHOTS = {
  pistol: {
    reach: 14,
    echo: 0.3,
    vary: 0.05,
    layers: [
      hiss(3500, 2500, 0.04, 0.35),
      band(2400, 900, 0.26, 1.5),
      sine(240, 70, 0.09, 0.5),
      rumble(1500, 400, 0.5, 0.3),
    ],
  },
  rifle: {
    reach: 18,
    echo: 0.25,
    vary: 0.04,
    layers: [
      hiss(5000, 3000, 0.03, 0.35),
      band(900, 350, 0.24, 2),
      rumble(800, 200, 0.6, 0.7),
      buzz(130, 50, 0.14, 0.5),
      ...clack(0.05, 3200, 0.1),
    ],
  },
  shotgun: {
    reach: 18,
    echo: 0.4,
    vary: 0.04,
    layers: [
      rumble(5000, 250, 0.55, 0.9),
      sine(130, 38, 0.35, 0.7),
      ...clack(0.4, 1300, 0.25),
      ...clack(0.53, 1800, 0.3),
    ],
  },
  sniper: {
    reach: 30,
    echo: 0.7,
    vary: 0.02,
    layers: [
      hiss(2500, 5000, 0.08, 0.6),
      band(3200, 300, 0.45, 1.1),
      sine(210, 45, 0.25, 0.6),
      rumble(700, 110, 1.6, 0.9, { attack: 0.05 }),
      ...clack(0.75, 2100, 0.15),
      ...clack(0.92, 2600, 0.18),
    ],
  },
  launcher: {
    reach: 16,
    echo: 0.3,
    vary: 0.04,
    layers: [sine(110, 45, 0.3, 0.7), rumble(900, 200, 0.2, 1), band(500, 2600, 1.1, 0.9, { attack: 0.1, Q: 1.5 })],
  },
  club: { reach: 5, vary: 0.12, layers: [band(350, 1500, 0.3, 1.5, { attack: 0.1, Q: 2.5 })] },
};

/** @satisfies {Record<string, Recipe>} */
export const SOUNDS = {
  reload: {
    reach: 4,
    layers: [
      ...clack(0, 1700, 0.35),
      band(900, 1600, 0.2, 0.2, { at: 0.08, attack: 0.06, Q: 2 }),
      ...clack(0.45, 1100, 0.5),
      ...clack(0.7, 2000, 0.35),
      ...clack(0.8, 2700, 0.45),
    ],
  },
  dry: { reach: 3, vary: 0.03, layers: [...clack(0, 3400, 0.3), ...clack(0.035, 2300, 0.15)] },
  equip: { reach: 3, vary: 0.05, layers: [band(700, 1400, 0.14, 0.25, { attack: 0.05 }), ...clack(0.09, 1900, 0.25)] },
  hit: { reach: 5, layers: [soft(1900, 1700, 0.11, 0.35), sine(2850, 2850, 0.06, 0.12)] },
  kill: { reach: 5, layers: [...chime([1175, 1760], 0.08, 0.5, 0.3), sine(160, 80, 0.2, 0.3)] },
  hurt: {
    reach: 5,
    vary: 0.1,
    layers: [sine(170, 60, 0.25, 0.4), rumble(1100, 250, 0.15, 0.9), soft(290, 170, 0.28, 0.25, { attack: 0.03 })],
  },
  death: {
    reach: 6,
    layers: [
      soft(262, 62, 1.5, 0.35, { attack: 0.02 }),
      soft(311, 73, 1.5, 0.22, { attack: 0.02 }),
      rumble(600, 120, 0.35, 1.4, { at: 0.35 }),
      sine(90, 40, 0.35, 0.4, { at: 0.35 }),
    ],
  },
  spawn: {
    reach: 5,
    layers: [...chime([392, 523, 659, 784], 0.075, 0.7, 0.15), band(600, 5000, 0.6, 0.15, { attack: 0.2, Q: 2 })],
  },
  count: { reach: 5, layers: [soft(440, 440, 0.5, 0.4, { attack: 0.005 }), sine(880, 880, 0.3, 0.12)] },
  go: { reach: 5, layers: [soft(880, 880, 1.3, 0.4, { attack: 0.005 }), sine(1760, 1760, 0.8, 0.12)] },
  checkpoint: {
    reach: 5,
    layers: [...chime([988, 1480], 0.06, 0.45, 0.3), band(900, 4000, 0.25, 0.2, { attack: 0.05 })],
  },
  finish: {
    reach: 5,
    layers: [...chime([523, 659, 784, 1047], 0.11, 1.2, 0.2), soft(262, 262, 1.4, 0.2, { at: 0.33 })],
  },
  pickup: { reach: 5, layers: chime([880, 1319], 0.07, 0.35, 0.25) },
  step: { reach: 2, vary: 0.2, layers: [band(850, 450, 0.09, 0.5, { attack: 0.006 }), sine(120, 70, 0.07, 0.14)] },
  splash: { reach: 2, vary: 0.2, layers: [band(1800, 3400, 0.17, 0.22, { attack: 0.015 }), sine(120, 70, 0.07, 0.14)] },
  jump: { reach: 2, vary: 0.1, layers: [band(500, 1100, 0.16, 0.4, { attack: 0.03 })] },
  land: {
    reach: 4,
    vary: 0.1,
    layers: [sine(110, 45, 0.2, 0.35), rumble(900, 200, 0.18, 0.9), band(1100, 600, 0.1, 0.3, { at: 0.04 })],
  },
  impact: { reach: 4, vary: 0.25, layers: [band(2600, 900, 0.08, 0.6, { Q: 1.5 }), soft(420, 160, 0.05, 0.15)] },
  explosion: {
    reach: 30,
    echo: 0.5,
    vary: 0.1,
    layers: [
      rumble(6000, 300, 0.5, 0.8),
      rumble(650, 60, 2.8, 3, { attack: 0.02 }),
      sine(95, 24, 1.2, 0.9),
      debris(2500, 900, 2.2, 1.2, { at: 0.15, attack: 0.25 }),
    ],
  },
  door: {
    reach: 6,
    vary: 0.05,
    layers: [
      ...clack(0, 1500, 0.3),
      sine(115, 55, 0.2, 0.32, { at: 0.22 }),
      rumble(800, 200, 0.14, 0.8, { at: 0.22 }),
      ...clack(0.24, 2200, 0.2),
    ],
  },
  crash: {
    reach: 12,
    echo: 0.2,
    vary: 0.15,
    layers: [
      sine(100, 38, 0.35, 0.7),
      rumble(3000, 300, 0.45, 0.9),
      band(620, 540, 0.7, 2.2, { Q: 14 }),
      band(1470, 1350, 0.55, 1.6, { Q: 18 }),
      debris(5200, 4200, 1, 1.3, { at: 0.05, attack: 0.05, Q: 2 }),
    ],
  },
};
