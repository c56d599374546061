// Patches a tree to match new HTML, and keeps the nodes that it can, and with them focus, selection and scroll.
// A form's fields hide its members of the same names, so none with a likely name, such as matches, is used here.
/// <reference lib="es2024.collection" />

/** @type {WeakMap<Element, Map<string, string>>} each element's attributes as the server last gave them */
const served = new WeakMap();

/**
 * @param {Element} root
 * @param {string} html
 */
export function morph(root, html) {
  const template = document.createElement("template");
  template.innerHTML = html;
  for (const element of template.content.querySelectorAll("*")) {
    // Browsers refuse autofocus in a sandbox, and complain of it. The bridge honours it instead.
    if (element.hasAttribute("autofocus")) {
      element.removeAttribute("autofocus");
      element.setAttribute("data-autofocus", "");
    }
    served.set(element, new Map(element.getAttributeNames().map((name) => [name, element.getAttribute(name) ?? ""])));
  }
  patchChildren(root, template.content);
}

/**
 * Nodes can stand for each other only if this is the same for both.
 * @param {Node} node
 */
function identity(node) {
  if (!(node instanceof Element)) return node.nodeName;
  const key = node.getAttribute("id") ?? node.getAttribute("data-key");
  if (key !== null) return `${node.tagName}#${key}`;
  const isChoice = node instanceof HTMLOptionElement || (node instanceof HTMLInputElement && node.type === "radio");
  const choice = isChoice ? node.getAttribute("value") : "";
  return [node.tagName, node.getAttribute("name"), node.getAttribute("data-action"), choice].join(" ");
}

/**
 * Tells unkeyed siblings apart by their first field, so that a new one above does not take a field's place.
 * @param {Node} node
 */
function likeness(node) {
  const field = node instanceof Element ? node.querySelector("[name]") : null;
  const hiddenValue = field instanceof HTMLInputElement && field.type === "hidden" ? field.getAttribute("value") : "";
  return [identity(node), field?.getAttribute("name"), hiddenValue].join("\n");
}

/**
 * Pairs each wanted node with the existing one that it will become, if there is one.
 * @param {Node[]} existing
 * @param {Node[]} wanted
 */
function pair(existing, wanted) {
  /** @type {Map<Node, Node>} */
  const pairs = new Map();
  const spare = new Set(existing);
  for (const describe of [likeness, identity]) {
    const candidates = Map.groupBy([...spare].reverse(), describe);
    for (const node of wanted) {
      const match = pairs.has(node) ? undefined : candidates.get(describe(node))?.pop();
      if (!match) continue;
      pairs.set(node, match);
      spare.delete(match);
    }
  }
  return { pairs, spare };
}

/**
 * @param {Element} parent
 * @param {Node} model
 */
function patchChildren(parent, model) {
  const wanted = [...model.childNodes];
  const { pairs, spare } = pair([...parent.childNodes], wanted);
  for (const node of spare) parent.removeChild(node);

  /** @type {Node | null} */
  let next = parent.firstChild;
  for (const node of wanted) {
    const kept = pairs.get(node);
    if (!kept) {
      parent.insertBefore(node, next);
      continue;
    }
    // What has the focus stays put, and the nodes that it overtakes move instead.
    if (kept === next || Node.prototype.contains.call(kept, document.activeElement)) next = kept.nextSibling;
    else move(parent, kept, next);
    patch(kept, node);
  }
}

/**
 * @param {Element} parent
 * @param {Node} node
 * @param {Node | null} next
 */
function move(parent, node, next) {
  const scrolled = (node instanceof Element ? [node, ...node.querySelectorAll("*")] : [])
    .map((element) => ({ element, top: element.scrollTop, left: element.scrollLeft }))
    .filter(({ top, left }) => top || left);
  parent.insertBefore(node, next);
  for (const { element, top, left } of scrolled) element.scrollTo({ top, left, behavior: "instant" });
}

/**
 * @param {Node} node
 * @param {Node} model
 */
function patch(node, model) {
  if (!(node instanceof Element && model instanceof Element)) {
    if (node.nodeValue !== model.nodeValue) node.nodeValue = model.nodeValue;
    return;
  }
  patchAttributes(node, model);
  if (node instanceof HTMLTemplateElement) node.innerHTML = model.innerHTML;
  else if (!node.hasAttribute("data-keep") && !node.hasAttribute("data-chat-log")) patchChildren(node, model);
}

/**
 * Applies only what the server changed, so that what the player or a script did, such as opening a details, stays.
 * @param {Element} element
 * @param {Element} model
 */
function patchAttributes(element, model) {
  const before = served.get(element) ?? new Map();
  const after = served.get(model) ?? new Map();
  for (const name of before.keys()) {
    if (!after.has(name)) element.removeAttribute(name);
  }
  for (const [name, value] of after) {
    const attribute = before.get(name) !== value && model.getAttributeNode(name);
    // Moving the node allows every name that the parser does, which setAttribute does not.
    if (attribute) element.setAttributeNode(model.removeAttributeNode(attribute));
  }
  served.set(element, after);
}
