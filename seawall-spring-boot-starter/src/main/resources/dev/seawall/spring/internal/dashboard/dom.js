// Names and keys come from users, so they only ever become text nodes. The page's policy refuses markup from strings.

const byId = id => document.getElementById(id);
const copyOf = template => byId(template).content.cloneNode(true);

/** Leaves equal text alone, so that a selection lasts and a screen reader does not repeat it. */
function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

/** Gives the parent one copy of the template for each item, and reuses those that it has. A table's head stays. */
function showList(parent, template, items, show) {
  const rows = parent.tBodies ?? parent.children;
  while (rows.length > items.length) parent.lastElementChild.remove();
  while (rows.length < items.length) parent.append(copyOf(template).firstElementChild);
  items.forEach((item, index) => show(rows[index], item));
}

function showPairs(list, pairs) {
  showList(list, 'pair', pairs, (pair, [name, value]) => {
    setText(pair.querySelector('dt'), name);
    setText(pair.querySelector('dd'), value);
  });
}

function shape(name, attributes, text = '') {
  const element = document.createElementNS('http://www.w3.org/2000/svg', name);
  Object.entries(attributes).forEach(([attribute, value]) => element.setAttribute(attribute, value));
  element.textContent = text;
  return element;
}
