"""axe's rules for WCAG 2.2 AA, on every kind of screen, at the narrowest width."""

import pytest
from playwright.sync_api import expect

from support.axe import violations
from support.player import Player

WCAG = ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "wcag22aa"]
QUESTIONS = [
    {"name": "a", "prompt": "A?", "type": "multiple", "options": ["x", "y"], "required": False},
    {"name": "b", "prompt": "B?", "type": "scale", "minimum": 0, "maximum": 10},
    {
        "name": "c",
        "prompt": "C?",
        "options": ["x", "y"],
        "check": "comprehension",
        "accepted": ["y"],
    },
]


@pytest.fixture
def page(new_context):
    return new_context(viewport={"width": 360, "height": 640}).new_page()


def check(page):
    assert violations(page, runOnly=WCAG) == []


@pytest.mark.parametrize(
    ("preset", "condition", "kinds"),
    [
        (
            "selection",
            "low-high",
            {"consent", "cards", "order", "scale", "slider", "single", "page"},
        ),
        ("shares", "by-context-and-option", {"market", "trade", "slider"}),
        ("source-memory", "base-rates-given", {"scale", "sequence", "number", "text"}),
    ],
)
def test_screens_that_take_an_answer(site, page, preset, condition, kinds):
    checked = set()

    def check_once(scene):
        kind = scene.type or scene.screen
        variant = (
            kind,
            scene.subject if kind == "market" else "",
            len(scene.options),
            "E" in scene.options,
        )
        if kind in kinds and variant not in checked:
            checked.add(variant)
            check(page)

    Player(page, check_once).start(site.add(preset, only=condition).url).play()
    assert {variant[0] for variant in checked} == kinds


@pytest.mark.parametrize(
    ("preset", "learning", "screen", "shown"),
    [
        ("shares", {"outcome_ms": 600_000}, "market", ".outcome:not(:empty)"),
        ("source-memory", {"statement_ms": 600_000}, "statement", ".slot .text"),
    ],
)
def test_timed_displays(site, page, preset, learning, screen, shown):
    condition = "predetermined" if preset == "shares" else "base-rates-given"
    study = site.add(preset, {"learning": learning}, only=condition)
    Player(page).start(study.url).play_into(screen)
    expect(page.locator(shown)).to_be_visible()
    check(page)


def test_welcome_notices_dialogs_and_end(site, page, console):
    console.allow("ERR_INTERNET_DISCONNECTED")
    exits = {"withdrawn": {"code": "LEFT", "redirect": f"{site.server.url}/healthz"}}
    study = site.add("selection", {"questions_before": QUESTIONS}, recruitment=exits)
    player = Player(page).open(study.url)
    player.look()
    check(page)
    player.start()
    for answer in (0, [0], 5):
        if player.look().screen == "question":
            check(page)
        player.answer(answer)
    player.answer(0)
    player.look()
    player.press("form .primary")
    expect(page.get_by_role("alert")).to_have_count(2)
    check(page)

    page.get_by_role("button", name="Withdraw").click()
    check(page)
    page.context.set_offline(True)
    page.get_by_role("button", name="delete my answers").click()
    expect(page.locator("#notice")).to_contain_text("Waiting for the connection")
    check(page)
    page.context.set_offline(False)
    assert "LEFT" in player.look().text
    check(page)


def test_the_pause_for_a_small_window(site, page):
    player = Player(page).start(site.add("selection", {"minimum_height_px": 600}).url)
    player.look()
    page.set_viewport_size({"width": 360, "height": 500})
    expect(page.get_by_role("dialog")).to_be_visible()
    check(page)


def test_a_refusal(site, page):
    page.goto(site.add("selection", status="closed").url)
    expect(page.get_by_text("not taking participants")).to_be_visible()
    check(page)
