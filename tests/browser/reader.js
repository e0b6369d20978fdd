// What a reader does in a page, for the tests that drive Chromium.

export const press = (scope, name) => scope.getByRole("button", { name, exact: true }).first().click();

export const says = (page, text) => page.locator(".play-controls [role=status]", { hasText: text }).waitFor();

/** The buttons under the listing that has `code`, or had it before it was edited. */
export const controlsOf = (page, code) =>
  page
    .locator("pre.listing[data-program], .play-editor", { hasText: code })
    .first()
    .locator("xpath=following-sibling::*[contains(@class, 'play-controls')][1]");

/** The editor over these buttons, which is opened if need be. */
export async function editorOf(controls) {
  if (await controls.getByRole("button", { name: "Edit", exact: true }).isVisible()) {
    await press(controls, "Edit");
  }
  return controls.locator("xpath=preceding-sibling::*[1]").getByRole("textbox");
}

/** Puts `edited` in the place of `old`, and gives the buttons of that listing. */
export async function edit(page, old, edited) {
  const index = await controlsOf(page, old).evaluate((bar) => [...document.querySelectorAll(".play-controls")].indexOf(bar));
  const controls = page.locator(".play-controls").nth(index);
  const area = await editorOf(controls);
  await area.fill((await area.inputValue()).replace(old, () => edited));
  return controls;
}

/** Where something is on the screen. The page may draw it anew at any moment, as it does a line that it highlights. */
export async function boxOf(locator) {
  await locator.waitFor();
  return (await locator.boundingBox()) ?? boxOf(locator);
}
