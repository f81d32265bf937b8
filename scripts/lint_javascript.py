"""Check the browser's JavaScript with ESLint, and its JSDoc types with TypeScript."""

import shutil
import sys

from environment import ROOT, fingerprint, is_current, succeeds

TOOLS = ROOT / "scripts" / "javascript"
MODULES = TOOLS / "node_modules"


def install_tools() -> None:
    stamp, lock = MODULES / "installed", TOOLS / "package-lock.json"
    if is_current(stamp, lock):
        return
    npm = shutil.which("npm") or sys.exit("The JavaScript checks need Node.js 26 or newer.")
    if not succeeds(npm, "ci", "--prefix", TOOLS):
        sys.exit("Could not install ESLint and TypeScript; npm's message is above.")
    stamp.write_text(fingerprint(lock))


def check_javascript() -> dict[str, bool]:
    install_tools()
    eslint, tsc = MODULES / "eslint/bin/eslint.js", MODULES / "typescript/bin/tsc"
    sources = "{static,experiments}/**/*.js"
    return {
        "eslint": succeeds("node", eslint, "--config", TOOLS / "eslint.config.js", sources),
        "tsc": succeeds("node", tsc, "--project", TOOLS),
    }


if __name__ == "__main__":
    sys.exit(0 if all(check_javascript().values()) else 1)
