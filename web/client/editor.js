// The browser's half of the map editor.

export class Editor {
  /** @param {import("./world.js").Session} session @param {import("./input.js").Input} input @param {import("./bindings.js").Bindings} bindings */
  constructor(session, input, bindings) {
    this.parts = { session, input, bindings };
  }

  /** @param {import("./codec.js").Message} _message */
  handle(_message) {
    this.parts.bindings.setFlying(this.parts.session.life.flying);
  }

  sketch() {
    return undefined;
  }
}
