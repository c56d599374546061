// The server writes times in UTC, since it does not know the browser's zone.

const moment = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

/**
 * Rewrites each time in the browser's zone. One marked data-relative says something else, and only gets a tooltip.
 * @param {ParentNode} root
 */
export function localTimes(root) {
  for (const time of root.querySelectorAll("time")) {
    const local = moment.format(new Date(time.dateTime));
    if (time.hasAttribute("data-relative")) time.title = local;
    else [time.title, time.textContent] = [time.textContent ?? "", local];
  }
}
