from playwright.sync_api import expect

from browser.conftest import ADMINISTRATOR


def test_the_first_start_makes_the_administrator(serve, new_page, shot):
    page = new_page()
    with serve() as server:
        page.goto(server.url)
        expect(page.get_by_text("Nobody can sign in yet")).to_be_visible()
        page.goto(server.setup_link)
        page.get_by_label("User name").fill("first")
        page.get_by_label("Password", exact=True).fill("a long first password")
        page.get_by_label("Password again").fill("a long first passwort")
        page.get_by_role("button", name="Create administrator").click()
        expect(page.get_by_text("The two passwords differ.")).to_be_visible()
        shot("setup", page)
        page.get_by_label("Password again").fill("a long first password")
        page.keyboard.press("Enter")
        expect(page.get_by_role("button", name="Your account")).to_contain_text("first")
        assert "token" not in page.url
        page.close()


def test_signing_in_leads_back_to_the_page_that_was_asked_for(new_page, space, refusals, shot):
    refusals.add(401)
    page = new_page()
    page.goto(f"{space.url}/datasets?x=1")
    page.get_by_label("User name").fill(ADMINISTRATOR["name"])
    page.get_by_label("Password", exact=True).fill("not the password")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("wrong")
    shot("sign-in", page)
    page.get_by_label("Password", exact=True).fill(ADMINISTRATOR["password"])
    page.keyboard.press("Enter")
    expect(page).to_have_url(f"{space.url}/datasets?x=1")

    page.get_by_role("button", name="Your account").click()
    shot("frame", page)
    page.get_by_role("menuitem", name="Sign out").click()
    expect(page.get_by_role("button", name="Sign in")).to_be_visible()
    page.goto(space.url)
    expect(page.get_by_role("button", name="Sign in")).to_be_visible()
