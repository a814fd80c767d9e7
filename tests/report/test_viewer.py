"""The replay's viewer, on a made-up result."""

from made_up import RATE_HZ, stuck, write_result
from playwright.sync_api import expect
from viser_pages import PATIENCE_MS, assert_all_in_view, served, shows

MARKUP = "<img id=injected src=x>"

CLICK_WHILE_BUSY = """(share) => {
    const track = document.querySelector(".mantine-Slider-trackContainer"), box = track.getBoundingClientRect();
    const at = { bubbles: true, clientX: box.x + share * box.width, clientY: box.y + box.height / 2 };
    // Frames pile up while the page is busy, and arrive after the click, as they do over a slow connection.
    for (const until = performance.now() + 500; performance.now() < until; );
    track.dispatchEvent(new MouseEvent("mousedown", at));
    document.dispatchEvent(new MouseEvent("mouseup", at));
}"""


def test_the_viewer_fits_a_laptop_and_a_click_on_the_timeline_stays(browser, tmp_path):
    terms = [MARKUP, *(f"term_{index}" for index in range(13))]
    write_result(tmp_path, 1, lambda *_: stuck(steps=901), terms=terms, criterion_meanings={"home": MARKUP})

    with served(browser, "replay", tmp_path) as page:
        play, slider = page.get_by_role("checkbox"), page.get_by_role("slider")
        assert_all_in_view(page)
        shows(page, f"{MARKUP}.*Shaping totals are negative")
        assert page.locator("#injected").count() == 0
        for frame in (810, 450, 720):
            play.check()
            page.wait_for_timeout(300)
            page.evaluate(CLICK_WHILE_BUSY, frame / 900)
            expect(play).not_to_be_checked(timeout=PATIENCE_MS)
            page.wait_for_timeout(500)
            landed = int(slider.get_attribute("aria-valuenow"))
            assert abs(landed - frame) < 9  # One pixel is several frames.
            shows(page, f"time{(landed + 1) / RATE_HZ:.2f} s")

        page.get_by_role("button", name="Reset").click()
        shows(page, "time0.07 s")
        expect(slider).to_have_attribute("aria-valuenow", "0")
