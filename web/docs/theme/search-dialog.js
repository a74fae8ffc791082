// Mends Zensical's search dialog, which is in a shadow root that no template or sheet reaches.

// No page has tags, so this button would open an empty panel.
const sheet = new CSSStyleSheet();
sheet.replaceSync('button[aria-controls$="-filters"] { display: none }');

// Zensical names a result by its title alone, so a screen reader never gets the excerpt, and voice
// control cannot match what is on screen. Without these attributes the name is all the text.
const results = new MutationObserver(([{ target }]) => {
  for (const result of target.getRootNode().querySelectorAll("[role=option][aria-labelledby]")) {
    result.removeAttribute("aria-labelledby");
    result.removeAttribute("aria-describedby");
  }
});

function mendDialog() {
  for (const { shadowRoot } of document.querySelectorAll("body > div")) {
    if (!shadowRoot) continue;
    shadowRoot.adoptedStyleSheets = [sheet];
    results.observe(shadowRoot, { childList: true, subtree: true });
  }
}

// Zensical may add the dialog before this script runs, or after.
mendDialog();
new MutationObserver(mendDialog).observe(document.body, { childList: true });
