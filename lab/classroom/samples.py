"""The class picture: everyone trains the same model on their own sample, and the lines are laid over each other."""

import io
import secrets
from dataclasses import dataclass
from functools import partial
from threading import RLock

import numpy as np
import pandas as pd

from lab.classroom.records import Records
from lab.data.challenge import ChallengeRows
from lab.data.curves import Sine
from lab.data.dataset import Rows
from lab.data.generated import Generated
from lab.data.shapes import Moons
from lab.evaluate.formatting import number, score_in_prose
from lab.evaluate.surface import DecisionSurface
from lab.evaluate.view import projection_of
from lab.experiment.cross_validation import surface_of
from lab.experiment.fitting import fit_and_score, fits_over
from lab.experiment.spec import Spec
from lab.experiment.training_data import TrainingData, training_data_for
from lab.figures import overlay
from lab.i18n.text import Message, joined, msg, nmsg
from lab.instruments.instrument import mean_of
from lab.jobs.executor import Executor
from lab.jobs.progress import Progress
from lab.models.classical.neighbours import Neighbours
from lab.notices import UserError, percent
from lab.prepare.folds import Fold
from lab.prepare.split import SplitPlan
from lab.project.project import Project
from lab.reading.upload import Upload
from lab.settings import digest
from lab.sharing import saved

ROUNDS_ON_SHOW = 3
PROBE_ROWS = 2000  # every model is asked about the same ones
_NODES = 30_000
EXAMPLES = {
    msg("A noisy wave"): Spec(Sine(points=150, noise=0.4), SplitPlan(), Neighbours(k=1)),
    msg("Two moons"): Spec(Moons(points=300, noise=0.2), SplitPlan(), Neighbours(k=1)),
}


@dataclass(frozen=True, eq=False)
class Line:
    """One learner's model, as far as the picture needs it."""

    coverage: np.ndarray  # of the picture's pixels
    on_map: np.ndarray  # its class or amount at each node of the map
    on_probe: np.ndarray  # and for each probe row
    score: np.ndarray  # one number, on those rows

    def packed(self) -> bytes:
        np.savez_compressed(file := io.BytesIO(), allow_pickle=False, **vars(self))
        return file.getvalue()

    @classmethod
    def unpacked(cls, content: bytes) -> "Line":
        return cls(**np.load(io.BytesIO(content), allow_pickle=False))


def _line_of(surface: DecisionSurface, on_probe: np.ndarray, score: float) -> bytes:
    """Runs on a worker."""
    on_map = surface.labels.astype(np.uint8) if surface.values.shape[2] > 1 else surface.values[..., 0]
    return Line(overlay.line_coverage(surface), on_map, on_probe, np.array(score)).packed()


@dataclass(frozen=True)
class Overlay:
    """What everyone sees of a round. It names nobody."""

    models: int = 0
    pictures: tuple[str, ...] = ()  # data: URLs, the lowest first
    spread: float | None = None  # for classes, the share on which two models differ; else a standard deviation
    score: float = np.nan  # the mean


class Round:
    def __init__(self, records: Records, round_id: int, seed: int, spec: Spec) -> None:
        self.id, self.seed, self.spec = round_id, seed, spec
        self._records, self._lock = records, RLock()
        self.projection = projection_of(spec.dataset)
        self.lines: dict[int, Line] = {}  # by learner
        self.overlay = Overlay()
        self._crossings = np.zeros(overlay.size_of(self.projection)[::-1], np.float32)
        rows = records.ask("SELECT learner, line FROM sample_lines WHERE round = ?", round_id)
        self._add({learner: Line.unpacked(line) for learner, line in rows})

    @property
    def has_fresh_rows(self) -> bool:
        return isinstance(self.spec.data, Generated)

    def sample(self, learner: int) -> Rows:
        data = self._training_data(learner)
        return data.rows.take(data.folds[0].train)

    def train(self, learner: int, executor: Executor, progress: Progress) -> None:
        if learner in self.lines:
            return
        spec, options = self.spec, {"projection": self.projection, "nodes": _NODES, "training_score": False}
        [fit] = fits_over("sample", self._training_data(learner), spec, None, **options)
        result = fit_and_score(fit, executor, progress)[0]
        if not (surface := surface_of(result, spec, self.projection)):
            raise UserError(msg("Training failed on your sample, so it gives no line. Tell your teacher."))
        outputs = result.outputs[:PROBE_ROWS]
        on_probe = spec.decision.labels(outputs) if spec.dataset.classes else outputs
        line = executor.call(partial(_line_of, surface, on_probe, result.held), "class picture", progress.stop)
        # Nothing is added for a learner or a round that has been deleted meanwhile, or from a second tab.
        if self._records.ask(
            """INSERT OR IGNORE INTO sample_lines SELECT sample_rounds.id, learners.id, ?
            FROM sample_rounds JOIN learners USING (class) WHERE sample_rounds.id = ? AND learners.id = ?
            RETURNING learner""",
            *(line, self.id, learner),
        ):
            self._add({learner: Line.unpacked(line)})

    @property
    def finding(self) -> Message:
        if (spread := self.overlay.spread) is None:
            return msg("Everyone has the same settings, but a different sample. Will the models agree?")
        if self.spec.dataset.classes:
            return msg(
                "On average, two of these models disagree on {share} of new rows, "
                "only because their samples differ (variance).",
                share=percent(spread),
            )
        return msg(
            "A model is typically {amount} away from the class's mean answer, only because of its sample (variance).",
            amount=number(spread),
        )

    @property
    def tally(self) -> Message:
        shown = self.overlay
        if not shown.models:
            return msg("Nobody has trained yet.")
        return nmsg(
            "{count:,} model. On new rows, it scores {score}.",
            "{count:,} models. On new rows, they score {score} on average.",
            shown.models,
            score=score_in_prose(self.spec.metric, shown.score),
        )

    def _training_data(self, learner: int) -> TrainingData:
        """The learner's sample trains, and rows that are the same for everyone are held out. No test row is used."""
        spec, size, random = self.spec, len(self.spec.parts.train), np.random.default_rng([self.seed, learner])
        if isinstance(spec.data, Generated):
            own = spec.data.changed(seed=int(random.integers(2**31))).fresh(size)
            probe = spec.data.fresh(PROBE_ROWS)
            features = pd.concat([own.features, probe.features], ignore_index=True)
            rows = Rows(features, np.append(own.targets, probe.targets))
            fold = Fold(np.arange(size, len(rows)), len(rows))
        else:
            whole = training_data_for(spec)
            rows, [hold_out] = whole.rows, whole.folds
            fold = Fold(hold_out.held_out, len(rows), chosen=random.choice(hold_out.train, size))
        key = f"{digest(spec.data, spec.split)} sample {self.seed} {learner}"
        return TrainingData(key, rows, spec.dataset.classes, spec.dataset.bag, [fold], is_hold_out=False)

    def forget(self, learner: int) -> None:
        with self._lock:
            kept = {other: line for other, line in self.lines.items() if other != learner}
            self.lines, self._crossings = {}, np.zeros_like(self._crossings)
            self._add(kept)

    def _add(self, new: dict[int, Line]) -> None:
        with self._lock:
            for line in new.values():
                self._crossings += line.coverage / np.float32(255)
            self.lines = self.lines | new
            self.overlay = self._overlay_of(list(self.lines.values())) if self.lines else Overlay()

    def _overlay_of(self, lines: list[Line]) -> Overlay:
        dataset = self.spec.dataset
        pictures = (
            overlay.disagreement(np.array([each.on_map for each in lines]), dataset, self.projection),
            overlay.all_lines(self._crossings, len(lines)),
        )
        spread = _spread(np.array([each.on_probe for each in lines]), len(dataset.classes))
        return Overlay(len(lines), pictures, spread, mean_of(np.array([each.score for each in lines])))


def _spread(answers: np.ndarray, classes: int) -> float | None:
    """`answers` is (models, rows). Neither measure grows with the number of models, so rounds can be compared."""
    if (models := len(answers)) < 2:
        return None
    if not classes:
        return float(np.sqrt(answers.var(axis=0, ddof=1).mean()))
    votes = np.array([(answers == label).sum(axis=0) for label in range(classes)])
    return float(1 - (votes * (votes - 1)).sum(axis=0).mean() / (models * (models - 1)))


class SampleRounds:
    """Those of one class."""

    def __init__(self, records: Records, class_id: int) -> None:
        self._records, self._class_id, self._lock = records, class_id, RLock()
        self._on_show: list[Round] | None = None
        self.shows_truth = False  # on everyone's screen

    def show_truth(self, shown: bool) -> None:
        self.shows_truth = shown

    @property
    def on_show(self) -> list[Round]:
        """The latest few on the same samples, the latest last. The first call reads them, which can take a second."""
        with self._lock:
            if self._on_show is None:
                rows = self._records.ask(
                    """SELECT id, seed, experiment FROM sample_rounds WHERE class = ?1
                    AND seed = (SELECT seed FROM sample_rounds WHERE class = ?1 ORDER BY id DESC)
                    ORDER BY id DESC LIMIT ?2""",
                    *(self._class_id, ROUNDS_ON_SHOW),
                )
                self._on_show = [
                    Round(self._records, round_id, seed, saved.load(Upload(f"class{saved.SUFFIX}", experiment)).spec)
                    for round_id, seed, experiment in reversed(rows)
                ]
            return self._on_show

    def start(self, spec: Spec, same_samples: bool = False) -> Round:
        """A slow model is replaced by a quicker one of its kind, as the whole class trains at once."""
        check_fit_for_picture(spec)
        spec = spec.with_model(spec.model.restarted().cheaper(*spec.size))
        with self._lock:
            earlier = self.on_show if same_samples else []
            seed = earlier[-1].seed if earlier else secrets.randbits(62)
            [[round_id]] = self._records.ask(
                "INSERT INTO sample_rounds (class, seed, experiment) VALUES (?, ?, ?) RETURNING id",
                *(self._class_id, seed, saved.save(Project(spec))),
            )
            self.shows_truth &= bool(earlier)
            self._on_show = [*earlier, Round(self._records, round_id, seed, spec)][-ROUNDS_ON_SHOW:]
            return self._on_show[-1]

    def train(self, learner: int, executor: Executor, progress: Progress) -> None:
        """Also in the rounds that they missed, so that the pictures compare the same samples."""
        for each in reversed(self.on_show):
            each.train(learner, executor, progress)

    def forget(self, learner: int) -> None:
        """After they were removed from the records."""
        for each in self.on_show:
            each.forget(learner)


def picture_title(spec: Spec) -> Message:
    return joined([spec.data.name, spec.model.summary], " · ")


def check_fit_for_picture(spec: Spec) -> None:
    spec.check()
    if isinstance(spec.data, ChallengeRows):
        raise UserError(msg("The challenge's rows cannot make a class picture. Go back to your own work first."))
    if not projection_of(spec.dataset).has_surface:
        raise UserError(msg("A model of text has no boundary to draw. Choose a map, a shape, a curve or a table."))
    if not (isinstance(spec.data, Generated) or len(spec.parts.validation)):
        raise UserError(msg("The models are compared on validation rows. On the Split page, choose a split with some."))
