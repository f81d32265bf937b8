"""`trialtree serve`."""

from typing import TYPE_CHECKING

import click

from trialtree.app.cli.lab_option import data_option, open_lab

if TYPE_CHECKING:
    from trialtree.app.lab import Lab


@click.command()
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option("--port", type=click.IntRange(1, 65535), default=8000, show_default=True)
@click.option(
    "--public-url",
    default="",
    metavar="URL",
    help="The address that people use, if a proxy stands in front: https://example.org/lab.",
)
@click.option(
    "--proxies",
    type=click.IntRange(0),
    default=0,
    help="How many reverse proxies stand in front; only then is X-Forwarded-For trusted.",
)
@click.option("--demo", is_flag=True, help="Open one study of each paradigm, to try out.")
@data_option
def serve(host: str, port: int, public_url: str, proxies: int, demo: bool) -> None:
    """Serve the studies and the admin pages."""
    from trialtree.app.admin.addresses import first_account_path
    from trialtree.app.web.hosting import Hosting
    from trialtree.app.web.server import free_address, run_server

    hosting = Hosting(public_url, proxies)
    host = free_address(host, port)
    lab = open_lab()
    shown_host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    local = f"http://[{shown_host}]:{port}" if ":" in host else f"http://{shown_host}:{port}"
    site = public_url.rstrip("/") or local
    lines = {"Data": str(lab.database), "Admin": f"{site}/admin"}
    if public_url:
        lines["The proxy's target"] = local
    if path := first_account_path(lab):
        lines["Create the first account"] = site + path
    if demo:
        lines |= {title: f"{site}/s/{slug}" for title, slug in _open_demos(lab).items()}
    lab.database.close()  # The worker opens its own.
    width = max(map(len, lines)) + 2
    banner = "\n".join(f"{label + ':':<{width}}{text}" for label, text in lines.items())
    run_server(lab.database.url, hosting, host, port, on_start=lambda: click.echo(banner))


def _open_demos(lab: Lab) -> dict[str, str]:
    """Each paradigm's first preset, under a slug that gives nothing away."""
    from trialtree.app.storage.audit import COMMAND_LINE
    from trialtree.app.studies.definition import define, preset_content
    from trialtree.app.studies.store import UnknownStudy, create_study, find_study, set_status
    from trialtree.experiments.paradigm import paradigms

    slugs = {}
    with lab.database.write() as connection:
        for number, paradigm in enumerate(paradigms().values(), start=1):
            slug = slugs[paradigm.title] = f"demo-{number}"
            try:
                find_study(lab, connection, slug)
            except UnknownStudy:
                definition = define(preset_content(next(iter(paradigm.presets))))
                study_id = create_study(connection, slug, definition, COMMAND_LINE)
                set_status(connection, study_id, "open", COMMAND_LINE)
    return slugs
