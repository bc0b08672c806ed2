// Whatever people typed goes into the page as text, never as markup.

export const $ = (id) => document.getElementById(id);

export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

// Left alone if it says so already, or a screen reader would announce it at every poll.
export function setText(target, text) {
  if (target.textContent !== text) target.textContent = text;
}

export function setBadge(badge, { label, tone }) {
  setText(badge, label);
  badge.dataset.tone = tone;
  return badge;
}

// Runs a button's job once at a time, and shows why it failed.
export async function attempt(button, errorLine, job) {
  if (button.disabled) return;
  button.disabled = true;
  errorLine.textContent = "";
  try {
    await job();
  } catch (error) {
    errorLine.textContent = error.message;
  } finally {
    button.disabled = false;
  }
}
