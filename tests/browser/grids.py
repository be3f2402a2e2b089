"""Reading and working the grid."""

import html
import re

from playwright.sync_api import expect


def cell(page, row, column):
    return page.locator(f'[row-index="{row}"] [col-id="column:{html.escape(column)}"]')


def heading(page, column):
    return page.locator(f'[role="columnheader"][col-id="column:{html.escape(column)}"]')


def expect_rows(page, count):
    expect(page.get_by_role("status").filter(has_text="row")).to_contain_text(re.compile(rf"^{count:,} rows?\b"))


def choose(page, target, item):
    """From its context menu."""
    target.click(button="right")
    page.get_by_role("menuitem", name=item).click()


def download(page, format):
    page.get_by_role("button", name="Download", exact=True).click()
    with page.expect_download() as started:
        page.get_by_role("menuitem", name=format).click()
    return started.value.path()
