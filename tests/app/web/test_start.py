"""What the serving processes load, and when."""

import subprocess
import sys

FIRST_VISITS = """
import sys
from pathlib import Path
from support.admin import researcher
from support.studies import add_study
from trialtree.app.lab import Lab, database_url
from trialtree.app.web.application import Hosting, create_app
from trialtree.app.web.warm_up import warm_up

lab = Lab(database_url(Path(sys.argv[1])))
add_study(lab, "source-memory")
app = create_app(lab, Hosting())
ada = researcher(app.test_client(), "ada", administrator=True)
assert ada.get("/admin/studies/study/edit/settings/table").status_code == 200
assert "pandas" not in sys.modules
warm_up(app)
loaded, compiled = set(sys.modules), len(app.jinja_env.cache)
assert ada.get("/admin/studies/study/export").status_code == 200
print(set(sys.modules) - loaded, len(app.jinja_env.cache) - compiled)
"""


def output_of(program, *arguments, **options):
    command = [sys.executable, "-c", program, *arguments]
    return subprocess.check_output(command, text=True, **options).strip()


def test_the_watching_process_leaves_the_application_to_the_worker():
    program = "import sys, trialtree.app.web.server, trialtree.app.admin.addresses"
    loaded = output_of(f"{program}; print(*sys.modules)").split()
    assert not {"flask", "pydantic", "numpy"} & set(loaded)


def test_after_the_warm_up_a_first_visit_loads_nothing(tmp_path, pytestconfig):
    assert output_of(FIRST_VISITS, tmp_path, cwd=pytestconfig.rootpath / "tests") == "set() 0"
