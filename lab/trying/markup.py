"""An answer and its reasons as HTML. The pages and the socket show the same pieces. The templates escape all text."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from PIL import Image

from lab.data.dataset import Dataset
from lab.evaluate.formatting import number
from lab.experiment.spec import Spec
from lab.figures.base import data_url
from lab.figures.colours import NEUTRAL, class_colour
from lab.figures.features import photo_url
from lab.i18n.templates import render_html
from lab.i18n.text import _, joined, numeral
from lab.notices import listed, short_names, shortened
from lab.prepare.words import PIECE
from lab.reading.pictures import as_upload, shrunk
from lab.trying.check import Decided
from lab.trying.fooling import Fooling
from lab.trying.occlusion import Occlusion
from lab.trying.reasons import Attempt, most_words, unknown_words

_STRONGEST_ALPHA = 110  # of 255; more would make the words hard to read on a dark page
_DARKEST_VEIL = 190  # of 255, so that the covered picture can still be made out
_BRIGHTEST_VEIL = 70  # or a black part that decided would not show
_WHITE, _YELLOW = (255, 255, 255), (255, 200, 0)
_LEAST_PULL = 1e-6  # less is rounding
_MOST_UNKNOWN_WORDS = 8


class Explained(NamedTuple):
    decided: str  # the photo with its deciding parts lit, or the text with its words coloured
    details: str


def _box(
    opening: str, answer: str, remark: str = "", colour: str = NEUTRAL, bars: Sequence[object] = (), live: bool = False
) -> str:
    values = {"opening": opening, "answer": answer, "remark": remark, "colour": colour, "bars": bars}
    return render_html("trying/answer.html", announced=not live, **values)


def question_html(prompt: str, live: bool = False) -> str:
    """Holds the answer's place until there is something to ask about."""
    return _box(_("The model says"), "?", prompt, live=live)


def answer_html(spec: Spec, outputs: np.ndarray, live: bool = False) -> str:
    """For one row's outputs. A live answer keeps its bars in the classes' order, so that they do not change places."""
    if not (classes := spec.dataset.classes):
        opening = _("The model says {target} is", target=shortened(spec.dataset.target))
        return _box(opening, number(float(outputs[0])), live=live)
    label, names, bars = int(spec.decision.labels(outputs)[0]), short_names(classes, 25), []
    remark = _("This model does not say how sure it is.")
    if spec.model.gives_probabilities:
        remark, likeliest = _("The bars show how sure it is."), np.argsort(-outputs[0], kind="stable")
        for each in sorted(likeliest[:5]) if live else likeliest[:3]:
            bars.append((names[classes[each]], numeral(np.exp(outputs[0, each]), ".0%"), class_colour(each)))
        if spec.decision.threshold != 0.5:
            name, threshold = names[classes[spec.decision.positive]], spec.format_threshold(spec.decision.threshold)
            remark = _("It says {name} above {threshold}.", name=name, threshold=threshold)
    return _box(_("The model says"), short_names(classes)[classes[label]], remark, class_colour(label), bars, live)


def words_html(classes: Sequence[str], pieces: list[tuple[str, np.ndarray]], with_key: bool = True) -> str:
    """Each word has the colour of the answer that it points to."""
    strongest = max(abs(pull).max() for _text, pull in pieces)

    def fill(towards: int, strength: float) -> str:
        return f"{class_colour(towards)}{round(_STRONGEST_ALPHA * max(0, strength)):02x}"

    def marked(pull: np.ndarray) -> str:
        towards, size = (pull.argmax(), pull.max()) if classes else (pull[0] > 0, abs(pull[0]))
        return fill(int(towards), size / strongest if strongest > _LEAST_PULL else 0)

    names = short_names((classes or (_("lower"), _("higher")))[:10], 20).values()
    key = [(name, fill(place, 0.7)) for place, name in enumerate(names) if strongest > _LEAST_PULL]
    coloured = [(text, marked(pull)) for text, pull in pieces]
    return render_html("trying/words.html", pieces=coloured, key=key if with_key else None)


def _is_grey(dataset: Dataset) -> bool:
    return dataset.picture[2:] == (1,)


def parts_key(dataset: Dataset) -> str:
    return _("The yellow parts counted most.") if _is_grey(dataset) else _("The bright parts counted most.")


def photo_html(dataset: Dataset, photo: bytes, parts: Occlusion) -> str:
    """`photo` is a small JPEG or PNG. What did not decide is darkened."""
    if not parts.found:
        return render_html("trying/photo.html", photo=photo_url(photo), veil="", alt=_("The photo"))
    weights, veil = parts.heat.clip(0) / parts.heat.max(), np.zeros((*parts.heat.shape, 4), np.uint8)
    dark, light = _DARKEST_VEIL * (1 - weights), _BRIGHTEST_VEIL * weights**2
    glow = _YELLOW if _is_grey(dataset) else _WHITE  # white would pass for a digit's ink
    veil[..., :3], veil[..., 3] = (light / (dark + light))[..., None] * glow, dark + light
    alt = _("The photo. The parts that decided are bright, and the rest is dark.")
    return render_html("trying/photo.html", photo=photo_url(photo), veil=data_url(Image.fromarray(veil)), alt=alt)


def _about_parts(attempt: Attempt, parts: Occlusion) -> str:
    if not parts.found:
        return _("No single part decided. The answer stays just as sure when any one part is covered.")
    spec, label = attempt.result.spec, attempt.label
    names, instead = short_names(spec.dataset.classes, 25), int(spec.decision.labels(parts.lowest[None])[0])
    before, after = (numeral(np.exp(outputs[label]), ".0%") for outputs in (attempt.outputs[0], parts.lowest))
    if instead != label:
        effect = _("With one of them covered, the model says '{name}'.", name=names[spec.dataset.classes[instead]])
    elif spec.model.gives_probabilities and np.exp(attempt.outputs[0, label]) - np.exp(parts.lowest[label]) >= 0.02:
        effect = _("With one of them covered, it is {after} sure, not {before}.", before=before, after=after)
    else:
        effect = _("But covering any one of them does not change the answer.")
    return joined([parts_key(spec.dataset), effect])


def _about_unknown_words(spec: Spec, text: str) -> str:
    if not (unknown := unknown_words(spec, text)):
        return ""
    words = listed(unknown, _MOST_UNKNOWN_WORDS)
    if spec.dataset.pretrained:
        return _(
            "No training sentence has {words}. Pretrained features still read such words, but may misread rare ones.",
            words=words,
        )
    return _("Unknown words: {words}. The model ignores words that are not in its vocabulary.", words=words)


def _about_the_rest(spec: Spec, rest: str) -> str:
    """Of a text that is too long to weigh every word."""
    if not PIECE.search(rest):
        return ""
    first = _("Only the first {most} words are coloured.", most=most_words(spec))
    unread = _("The pretrained features read only about the first 90 words.") if spec.dataset.pretrained else ""
    return joined([first, unread])


def _nearest(attempt: Attempt) -> list[tuple[str, str, str]]:
    dataset, shown = attempt.result.spec.dataset, []
    for row in attempt.nearest():
        content, target = dataset.examples[row], dataset.rows.targets[row]
        name = short_names(dataset.classes, 25)[dataset.classes[target]] if dataset.classes else number(target)
        content = photo_url(content) if dataset.medium == "photos" else shortened(content, 140)
        shown.append((content, name, class_colour(target) if dataset.classes else NEUTRAL))
    return shown


def explained(attempt: Attempt) -> Explained:
    spec, nearest = attempt.result.spec, _nearest(attempt)
    if photos := spec.dataset.medium == "photos":
        parts = attempt.deciding_parts()
        decided = photo_html(spec.dataset, shrunk(as_upload(attempt.content)), parts)
        truth = _("The right answer is {name}. The model did not learn from this photo.", name=listed([attempt.actual]))
        sentences = [truth if attempt.actual else "", _about_parts(attempt, parts)]
    else:
        pieces = attempt.deciding_words()
        decided = words_html(spec.dataset.classes, pieces)
        sentences = [_about_unknown_words(spec, attempt.content), _about_the_rest(spec, pieces[-1][0])]
    return Explained(decided, render_html("trying/details.html", sentences=sentences, nearest=nearest, photos=photos))


def fooled_html(fooling: Fooling, reasons: Mapping[int, Decided]) -> str:
    """The examples that fooled the model, each with what decided."""
    dataset, shown = fooling.result.spec.dataset, []
    names = short_names(dataset.classes, 25)
    for place, decided in reasons.items():
        example, said = fooling.examples[place], dataset.classes[fooling.said[place]]
        caption = _("{truth}, but the model says {guess}", truth=names[example.label], guess=names[said])
        if isinstance(decided, Occlusion):
            shown.append((photo_html(dataset, example.photo, decided), caption))
        else:
            shown.append((words_html(dataset.classes, decided, with_key=len(shown) + 1 == len(reasons)), caption))
    return render_html("trying/fooled.html", medium=dataset.medium, examples=shown)
