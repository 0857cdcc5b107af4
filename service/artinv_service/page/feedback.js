// The words and phones with their scores. Users' text only ever becomes text nodes.

export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export function describe(phone) {
  return `/${phone.ipa}/ scored ${phone.score}. ${phone.hint?.message ?? "Well said."}`;
}

function scoreButton(name, score, flagged, onclick) {
  const className = flagged ? "flagged" : score >= 90 ? "good" : "fair";
  const mark = element("small", {}, `${flagged ? "✗" : "✓"} ${score}`);
  const ariaLabel = `${name}, score ${score}, ${flagged ? "needs work" : "good"}`;
  return element("button", { className, onclick, ariaLabel, ariaPressed: "false" }, name, mark);
}

/** `onChoose(button, span, phone)` hears of a click; `phone` is null for a whole word. */
export function wordElements(result, onChoose) {
  return result.words.map((word) => {
    const phones = word.phones.map((index) => result.phones[index]);
    const chooser = (span, phone) => (event) => onChoose(event.currentTarget, span, phone);
    const buttons = phones.map((phone) => scoreButton(phone.ipa, phone.score, phone.hint, chooser(phone, phone)));
    const whole = scoreButton(word.text, word.score, phones.some((phone) => phone.hint), chooser(word, null));
    return element("div", { className: "word" }, whole, element("div", {}, ...buttons));
  });
}

export function hintElements(result) {
  return result.words.flatMap((word) =>
    word.phones
      .map((index) => result.phones[index])
      .filter((phone) => phone.hint)
      .map((phone) => element("li", {}, element("b", {}, `/${phone.ipa}/ in “${word.text}”: `), phone.hint.message)),
  );
}
