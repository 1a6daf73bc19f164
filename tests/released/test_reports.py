import re

import pytest

from bot.triage import diagnose
from kb.report import written_entry
from tests.bot.probe.running import understood


def values(text):
    return set(re.findall(r"[\w-]+=[^,;]+", text))


def test_every_field_of_a_report_is_read(released):
    text = (released / "report.txt").read_text()
    report = understood(text).report
    parts = report.system, report.driver, report.library, report.tools, *report.devices, *report.programs
    fields = [report.variables, report.packages, *(part._asdict() for part in parts)]
    assert values(text) - values("".join(written_entry("", each) for each in fields)) == {"entries=8"}


@pytest.mark.parametrize(
    ("name", "cause", "fix"),
    [("report.txt", "arch-mismatch", "sm_90"), ("report-without-a-gpu.txt", "container-gpu", "--gpus all")],
)
def test_a_report_settles_the_diagnosis(released, name, cause, fix):
    diagnosis = diagnose([(released / name).read_text()])
    assert diagnosis.cause == cause and fix in diagnosis.reply
