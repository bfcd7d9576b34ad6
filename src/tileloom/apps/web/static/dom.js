// Building the page. Text only ever becomes text nodes, so no name from a recipe can be markup.

export const find = (selector) => document.querySelector(selector);

/** An element. Properties with a dash, such as `aria-label`, are set as attributes. */
export function element(tag, properties = {}, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(properties)) {
    if (name.includes("-")) made.setAttribute(name, value);
    else made[name] = value;
  }
  made.append(...children.flat(2).filter(Boolean));
  return made;
}

/** A docstring, with what it has in backticks as code. */
export function prose(text = "") {
  return text.split("`").map((part, index) => (index % 2 ? element("code", {}, part) : part));
}

export const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
