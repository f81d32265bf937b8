"""Loading ahead what would make the first visit to an admin page slow."""

import gc
from importlib import import_module

from flask import Flask

from trialtree.app.studies.definition import define, preset_content
from trialtree.experiments.catalogues import shipped_texts
from trialtree.experiments.paradigm import paradigms


def warm_up(app: Flask) -> None:
    for name in app.jinja_env.list_templates(["html"]):
        if name.startswith("admin/"):
            app.jinja_env.get_template(name)
    shipped_texts()
    import_module("trialtree.analysis.two_by_two")  # The editor sums up event tables.
    for paradigm in paradigms().values():
        # The Export page lists these tables, whose builders need pandas.
        definition = define(preset_content(next(iter(paradigm.presets))))
        paradigm.analysis_inputs([definition.base_settings])
    gc.freeze()
