"""Two learners of one class, each in a language of their own."""

import re

from playwright.sync_api import expect

from lab.i18n.catalog import translations
from tests.browser.harness import Learner
from tests.classroom.client import classroom

SPANISH, CHINESE = (translations(language).gettext for language in ("es", "zh_Hans"))


def reads(learner, tag, words):
    expect(learner.page.locator("html")).to_have_attribute("lang", tag, timeout=90_000)
    learner.page.locator(".bar").get_by_text(words("Projector"), exact=True).wait_for()
    learner.settle()


def test_each_learner_keeps_a_language(browser, tmp_path):
    with classroom(tmp_path) as server, browser.new_context(locale="es-ES") as one, browser.new_context() as other:
        ana, bo = Learner(one.new_page()), Learner(other.new_page())
        for learner, name in ((ana, "Ana"), (bo, "Bo")):
            learner.page.goto(server.url + "/train?model=tree&model.depth=3&v=2")
            learner.page.locator("[name=code]").fill(server.code)
            learner.page.locator("[name=nickname]").fill(name)
        bo.page.locator("[data-language]").select_option("zh_Hans")
        expect(bo.page.get_by_label(CHINESE("Nickname"))).to_have_value("Bo")
        ana.press(SPANISH("Join"))
        bo.press(CHINESE("Join"))
        reads(ana, "es", SPANISH)
        reads(bo, "zh-Hans", CHINESE)
        # The live view's scores come over its socket.
        expect(ana.page.locator(".live").first).to_contain_text(re.compile(r"\d,\d\s%"), timeout=90_000)
        expect(bo.page.locator(".live").first).to_contain_text(re.compile(r"\d\.\d%"), timeout=90_000)

        ana.page.locator("[data-language]").select_option("zh_Hans")
        reads(ana, "zh-Hans", CHINESE)
        bo.page.locator("[data-language]").select_option("es")
        reads(bo, "es-US", SPANISH)
        ana.page.reload()
        reads(ana, "zh-Hans", CHINESE)
        assert "/train" in ana.page.url and "model.depth=3" in ana.page.url
        assert "Traceback" not in server.log
