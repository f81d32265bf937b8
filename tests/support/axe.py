"""Runs axe on a page."""

from axe_playwright_python.sync_playwright import Axe

SCRIPT = Axe().axe_script
# Only this much leaves the page: passing on axe's whole result takes as long as the check.
RUN = """async (options) => {
  const { violations, passes } = await axe.run({ resultTypes: ["violations"], ...options });
  return [passes.length, violations.map(({ id, help, nodes }) => [id, help, nodes[0].html])];
}"""


def violations(page, **options):
    """Each broken rule, with the first element that breaks it."""
    if not page.evaluate("'axe' in window"):
        page.evaluate(SCRIPT)
    passed, broken = page.evaluate(RUN, options)
    assert passed, "axe found nothing to check"
    return broken
