/* Small helpers for the page. Users' text goes in as text, and keeps its own direction. */
/* exported byId, element, isolated, setText, percent, rounded */

function byId(id) {
  return document.getElementById(id);
}

function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function isolated(text) {
  return `\u2068${text}\u2069`;
}

/** Only if it differs, so that a screen reader does not say it again. */
function setText(target, text) {
  if (target.textContent !== text) target.textContent = text;
}

/** Never 0% or 100% unless it is. */
function percent(share, places = share < 0.1 ? 1 : 0) {
  const least = 10 ** -places;
  if (share > 1e-12 && share * 100 < least / 2) return `<${least.toFixed(places)}%`;
  if (share < 1 - 1e-12 && share * 100 >= 100 - least / 2) return `>${(100 - least).toFixed(places)}%`;
  return `${Number((share * 100).toFixed(places))}%`;
}

/** To so many significant digits, but never fewer than its whole part has. */
function rounded(number, digits) {
  return String(Math.abs(number) >= 10 ** digits ? Math.round(number) : Number(number.toPrecision(digits)));
}
