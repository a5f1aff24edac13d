"""Writes jinja2.json: what Jinja2 makes of each line of templates.txt, or null for an error."""
import json
import pathlib

import jinja2

here = pathlib.Path(__file__).parent
variables = json.loads((here / "variables.json").read_text("utf-8"))
environment = jinja2.Environment(undefined=jinja2.StrictUndefined)
rendered = []
for template in (here / "templates.txt").read_text("utf-8").splitlines():
    try:
        rendered.append(environment.from_string(template.replace("⏎", "\n")).render(variables))
    except Exception:
        rendered.append(None)
(here / "jinja2.json").write_text(json.dumps(rendered, ensure_ascii=False, indent=0) + "\n", "utf-8")
