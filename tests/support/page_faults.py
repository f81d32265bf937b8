"""Checks of an admin page's look, at desktop and phone width."""

from support.axe import violations

WIDTHS = (1280, 360)


def faults(page):
    """What axe finds, with its best practices, and any width at which the page scrolls sideways."""
    page.evaluate("document.querySelectorAll('details').forEach(one => one.open = true)")
    found = []
    for width in WIDTHS:
        page.set_viewport_size({"width": width, "height": 800})
        if page.evaluate("document.documentElement.scrollWidth") > width:
            found.append((page.url, width, "too wide"))
        found += [(page.url, width, *one) for one in violations(page)]
    return found
