"""Starts Chromium, and watches its pages for anything that a page should never do."""

import os
import shutil

QUIET_FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]

# Chromium logs most violations by itself, but not one that a script catches.
REPORT_VIOLATIONS = """
addEventListener("securitypolicyviolation", (event) =>
  console.error(`CSP violation: ${event.violatedDirective} ${event.blockedURI}`));
"""


def launch_chromium(playwright, *flags):
    """TRIALTREE_CHROMIUM, else a Chromium on PATH, else Playwright's own."""
    path = (
        os.environ.get("TRIALTREE_CHROMIUM")
        or shutil.which("chromium-headless-shell")
        or shutil.which("chromium")
        or shutil.which("chromium-browser")
    )
    return playwright.chromium.launch(executable_path=path, args=[*QUIET_FLAGS, *flags])


class Console:
    """Collects console errors, uncaught exceptions and CSP violations."""

    def __init__(self):
        self._errors = []
        self._allowed = []

    def watch(self, context):
        context.add_init_script(REPORT_VIOLATIONS)
        context.on("console", self._note)
        context.on("weberror", lambda event: self._errors.append(f"uncaught: {event.error}"))

    def allow(self, *fragments):
        """For errors that a test provokes, such as "Failed to load resource"."""
        self._allowed.extend(fragments)

    def unexpected(self):
        return [text for text in self._errors if not any(part in text for part in self._allowed)]

    def _note(self, message):
        if message.type == "error":
            self._errors.append(f"{message.text} ({message.location['url']})")
