// Makes part of a page look like newer HTML while keeping the elements that are in both,
// and with them focus, selection and half-typed text.

/**
 * Makes the children of `current` like those of `next`, which it takes apart.
 * Elements are matched by id, and others by place. One marked data-keep is left as it is.
 * @param {Node} current
 * @param {Node} next
 */
export function patchChildren(current, next) {
  const wanted = [...next.childNodes];
  const wantedIDs = new Set(wanted.map(idOf));
  /** @type {Map<string, ChildNode>} */
  const byID = new Map();
  /** @type {ChildNode[]} */
  const unnamed = [];
  // What has gone is removed first, so that what stays need not move: moving an element drops its focus.
  for (const child of [...current.childNodes]) {
    const id = idOf(child);
    if (id === "") unnamed.push(child);
    else if (wantedIDs.has(id)) byID.set(id, child);
    else child.remove();
  }

  let place = current.firstChild;
  for (const model of wanted) {
    const id = idOf(model);
    const match = id === "" && unnamed[0]?.nodeName === model.nodeName ? unnamed.shift() : byID.get(id);
    if (match) patchNode(match, model);
    if (match && match === place) place = match.nextSibling;
    else current.insertBefore(match ?? model, place);
  }
  for (const child of unnamed) child.remove();
}

/** @param {Node} node */
function idOf(node) {
  return node instanceof Element ? node.id : "";
}

/**
 * @param {Node} node
 * @param {Node} model
 */
function patchNode(node, model) {
  if (!(node instanceof Element && model instanceof Element)) {
    if (node.nodeValue !== model.nodeValue) node.nodeValue = model.nodeValue;
    return;
  }
  if (node.hasAttribute("data-keep")) return;
  for (const name of node.getAttributeNames()) {
    // What the admin has unfolded stays so.
    if (!model.hasAttribute(name) && name !== "open") node.removeAttribute(name);
  }
  for (const { name, value } of model.attributes) {
    if (node.getAttribute(name) !== value) node.setAttribute(name, value);
  }
  patchChildren(node, model);
}
