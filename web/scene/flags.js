// What the wire's small numbers say about a thing that is drawn.

/** The bits of a player's flags. AIMING says that the weapon is raised. */
export const AIRBORNE = 1;
export const SPRINTING = 2;
export const AIMING = 4;

/** The bits of a vehicle's flags. */
export const BRAKING = 1;
export const SKIDDING = 2;
export const HORN = 4;

/** The kinds of Prop. */
export const PROP = { pickup: 0, marker: 1, fire: 2 };
