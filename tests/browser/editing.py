"""Working the workflow editor."""

import re

from playwright.sync_api import expect


class Editor:
    def __init__(self, page):
        self.page = page
        self.settings = page.locator("section[aria-label=Settings]")
        self.rows = page.locator("section[aria-label=Rows]")

    def step(self, name):
        return self.page.locator(f'.react-flow__node[data-id="{name}"]')

    def offer(self, title):
        return self.page.get_by_role("listbox", name="Steps").get_by_role("option", name=title, exact=True)

    def add(self, title):
        self.offer(title).click()

    def connect(self, step, port, to, socket):
        target = self.step(to).locator(f'.target[data-handleid="{socket}"]')
        self.step(step).locator(f'.source[data-handleid="{port}"]').drag_to(target)

    def field(self, label):
        return self.settings.locator(f'input[aria-label="{label}"], [contenteditable][aria-label="{label}"]')

    def pick(self, label, option):
        self.field(label).click()
        self.page.locator("[data-combobox-option]:visible").get_by_text(option, exact=True).click()

    def press(self, name):
        self.page.get_by_role("button", name=name, exact=True).last.click()

    def shows(self, text):
        expect(self.rows.get_by_role("status").first).to_have_text(re.compile(f"^{text}"))


class SavedEditor(Editor):
    """On the workflow `Flow` of a space."""

    def __init__(self, page, space, api):
        super().__init__(page)
        self.space, self.api = space, api

    def open(self, document):
        self.api.post(f"{self.space.api}/workflows", json={"name": "Flow", "document": document}).raise_for_status()
        self.page.goto(f"{self.space.url}/workflows/Flow")
        expect(self.page.get_by_text("Saved as version 1")).to_be_visible()

    def saved(self):
        expect(self.page.get_by_text("Saved as version")).to_be_visible()
        return self.api.get(f"{self.space.api}/workflows/Flow").json()["document"]
