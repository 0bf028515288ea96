"use strict";
// Every element is made here, and a string among its children is only ever a text node.

const byId = (id) => document.getElementById(id);
const present = (children) => children.flat(Infinity).filter((child) => child || child === 0);

function build(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name === "on") for (const event in value) element.addEventListener(event, value[event]);
    else if (name === "style") Object.assign(element.style, value);
    else if (value !== undefined) element.setAttribute(name, value);
  }
  element.append(...present(children));
  return element;
}

// html and svg take a tag with its classes, as in "span.badge.defeated".
function maker(namespace) {
  return (spec, attributes = {}, ...children) => {
    const [tag, ...classes] = spec.split(".");
    const element = document.createElementNS(namespace, tag);
    if (classes.length) element.classList.add(...classes);
    return build(element, attributes, children);
  };
}
const html = maker("http://www.w3.org/1999/xhtml");
const svg = maker("http://www.w3.org/2000/svg");
const fill = (element, ...children) => element.replaceChildren(...present(children));

const number = (n) => n.toLocaleString("en-US");
const counted = (n, one, many = one + "s") => `${number(n)} ${n === 1 ? one : many}`;
const note = (...children) => html("p.note", {}, children);
const badge = (word) => html(`span.badge.${word}`, {}, word);
const dot = (kind) => html(`span.dot.${kind}`, { title: kind });
const className = (c) => (typeof c === "number" ? `priority ${c}` : c ? `:${c}` : "");

// sentence sets a form in code type, with its predicate picked out.
function sentence(text) {
  const [, opening, predicate, rest] = /^((?:\(not (?=\())?\()([^\s()]*)(.*)$/s.exec(text) ?? ["", "", "", text];
  return html("code", {}, opening, html("b", {}, predicate), rest);
}
