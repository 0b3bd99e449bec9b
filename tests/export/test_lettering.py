import numpy as np
import pandas as pd
import pytest
from PIL import Image, ImageDraw, ImageFont

from lab.evaluate.view import projection_of
from lab.export import lettering
from lab.export.font_subset import catalog_letters
from lab.export.frames import unwritable_names
from tests.kit import experiment, source_of


def written(text):
    image = Image.new("L", (300, 60), "white")
    lettering.write(ImageDraw.Draw(image), (5, 45), text, "ls", 40, "black")
    return np.asarray(image)


@pytest.mark.parametrize("name", ["Łódź", "ąę"])
def test_a_name_is_drawn_as_a_font_that_has_it_draws_it(name):
    try:
        font = ImageFont.truetype("DejaVuSans.ttf", 40)
    except OSError:
        pytest.skip("DejaVu Sans is not installed")
    expected = Image.new("L", (300, 60), "white")
    ImageDraw.Draw(expected).text((5, 45), name, "black", font, "ls")
    assert (written(name) == np.asarray(expected)).all()


def test_accents_do_not_change_the_font():
    assert (written("cafe")[:, :40] == written("café €")[:, :40]).all()


def test_a_letter_that_no_font_has_is_marked_and_its_name_reported():
    name = "cat\u0378"  # not assigned to any letter
    assert (written(name) == written("cat?")).all()
    features = pd.DataFrame(np.random.default_rng(0).random((40, 2)), columns=["x", "y"])
    spec = experiment(source_of(features, np.arange(40) % 2, [name, "dog"]), "tree")
    assert unwritable_names(spec, projection_of(spec.dataset)) == [name]


def test_the_bundled_font_writes_every_translation():
    """If not, renew it as docs/translating.md says."""
    wanted = catalog_letters() | set("ñ¿á猫狗，")
    assert {letter for letter in wanted if not lettering._has(str(lettering.BUNDLED_FONT), letter)} == set()
