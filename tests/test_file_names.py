import pytest

from lab.file_names import file_name


@pytest.mark.parametrize(
    ("typed", "name"),
    [
        ("Zoe\u0308 Müller", "report-Zoë-Müller.html"),
        ("李 小龙", "report-李-小龙.html"),
        ("प्रिया", "report-प्रिया.html"),
        ('../..\\a:b"\r\n\u202elmth.exe', "report-a-b-lmth-exe.html"),
        (" *** ", "report.html"),
        ("龙" * 200, f"report-{'龙' * 40}.html"),
    ],
)
def test_a_name_in_any_script_makes_a_safe_file_name(typed, name):
    assert file_name("report", typed, ".html") == name
