"""The page of `analyze --html`, in headless Chromium."""

import html
import json
import os
import re
from typing import Any

from program import ProgramTest

# Runs after the page's own script, and leaves its findings where --dump-dom shows them.
PROBE = """<script>
const all = selector => [...document.querySelectorAll(selector)];
const texts = selector => all(selector).map(element => element.textContent);
const found = {};
try { %s } catch (error) { found.error = String(error); }
document.body.textContent = "FOUND" + JSON.stringify(found) + "FOUND";
</script>"""


class Page(ProgramTest):
    def look(self, script: str, *switches: str) -> Any:
        self.write("probe.html", self.read("page.html").decode() + PROBE % script)
        dom = self.tool(
            "chromium", "--headless", "--disable-gpu", "--disable-quic", "--no-first-run",
            "--disable-background-networking", "--disable-component-update", "--disable-sync",
            f"--user-data-dir={self.folder}/profile", "--window-size=1400,900", *switches,
            *(["--no-sandbox"] if os.geteuid() == 0 else []),
            "--dump-dom", (self.folder / "probe.html").as_uri()).stdout
        found = json.loads(html.unescape(re.split("FOUND", dom)[1]))
        self.assertNotIn("error", found)
        return found

    def test_source_code_chart_and_graph_are_linked_and_names_stay_text(self) -> None:
        name, trap = "<img src=x>&amp;.comp", "</script><b id=trap>@DATA@</b><!--"
        self.write(name, self.read("histogram.comp") + f"// {trap}\n".encode())
        self.wavec("analyze --target gfx1100 --html page.html", name)
        found = self.look("""
            found.title = texts("h1")[0];
            found.markup = all("img, #trap").length;
            found.source = report.sources[0].text;
            found.worst = texts("#code .chosen")[0];
            all("#source .row").find(row => row.textContent.includes("= words[i]")).click();
            found.linked = texts("#code .linked").join();
            all("#graph g")[0].dispatchEvent(new Event("click"));
            found.first = [texts("#code .chosen")[0], instructions[0].text];
            const chart = all("canvas")[0];
            const pixels = chart.getContext("2d").getImageData(0, 0, chart.width, chart.height);
            found.painted = pixels.data.filter(channel => channel).length;
            found.colours = [getComputedStyle(document.body).color];
            all("#theme")[0].click();
            found.colours.push(getComputedStyle(document.body).color);""")
        self.assertEqual((found["title"], found["markup"]), (name, 0))
        self.assertIn(trap, found["source"])
        self.assertIn("vmcnt", found["worst"])
        self.assertIn("buffer_load_b32", found["linked"])
        self.assertIn(found["first"][1], found["first"][0])
        self.assertGreater(found["painted"], 1000)
        self.assertNotEqual(*found["colours"])

    def test_thirty_thousand_instructions_make_few_rows(self) -> None:
        body = "".join(f"s_cbranch_scc0 next{i}\n" + "v_add_f32 v0, v0, v1\n" * 29 + f"next{i}:\n"
                       for i in range(1000))
        self.write("long.s", body + "s_endpgm\n")
        self.wavec("analyze long.s --target gfx1100 --html page.html")
        found = self.look("""
            choose(instructions.at(-1));
            found.count = instructions.length;
            found.rows = all(".list .row").length;
            found.code = texts("#code .chosen")[0];
            found.source = texts("#source .chosen")[0];""")
        self.assertEqual(found["count"], 30001)
        self.assertLess(found["rows"], 200)
        self.assertIn("s_endpgm", found["code"])
        self.assertIn("s_endpgm", found["source"])
