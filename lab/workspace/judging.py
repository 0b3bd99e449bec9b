"""Putting the experiment in hand under the instruments, the diagnosis and the truth."""

from lab.evaluate.field import Field
from lab.evaluate.plane import Plane
from lab.experiment.cross_validation import CrossValidation
from lab.instruments.case import Result
from lab.instruments.cure import Treatment
from lab.instruments.diagnosis import Cure, Examination
from lab.instruments.instrument import Findings, Inquiry, Instrument
from lab.instruments.trial import headline
from lab.instruments.truth import best_possible, fresh_rows, land, mislabelled
from lab.workspace.run import Run
from lab.workspace.study import Study
from lab.workspace.workspace import Workspace

TRUTH_NODES = 100_000


def result_of(run: Run, step: int) -> Result:
    diverged = run.ending is not None and run.ending.reason == "diverged" and run.kept is None
    return Result(run.spec, step, run.curves, diverged, run.outputs)


def inquiry(lab: Workspace, instrument: Instrument) -> Study[Inquiry]:
    spec, folds, plane = lab.spec, lab.fold_plan, lab.plane(lab.spec)
    return lab.studies.of(
        "instrument", (instrument, spec, folds, plane), lambda: instrument.inquiry(spec, folds, plane)
    )


def examination(lab: Workspace, run: Run) -> Study[Examination]:
    step = run.model_step
    return lab.studies.of("verdict", (run, step), lambda: Examination(result_of(run, step)))


def treatment(lab: Workspace, run: Run, cure: Cure) -> Study[Treatment]:
    step = run.model_step
    return lab.studies.of("cure", (run, step, cure), lambda: Treatment(result_of(run, step), cure))


def finished_folds(lab: Workspace, run: Run) -> CrossValidation | None:
    """The cross-validation of this very experiment on the folds in hand, if there is one."""
    folds = lab.cross_validation.parts[0] if lab.cross_validation else None
    return folds if folds and folds.complete and (folds.spec, folds.plan) == (run.spec, lab.fold_plan) else None


def against_truth(run: Run, step: int, plane: Plane) -> Findings:
    spec, outputs = run.spec, run.outputs
    fresh, training = fresh_rows(spec.data), spec.rows("training")
    assert fresh
    found = {
        part: headline(outputs(step, part), spec.rows(part).targets)
        for part in ("training", "validation")
        if spec.rows(part)
    }
    found["truth"] = headline(run.answer(step, "fresh", "predict", fresh.features), fresh.targets)
    found["best_possible"] = best_possible(spec.data)
    if len(wrong := mislabelled(spec.data, training)):
        memorised = outputs(step, "training")[wrong].argmax(axis=1) == training.targets[wrong]
        found |= {"mislabelled": len(wrong), "memorised": int(memorised.sum())}
    return found | land(spec.data, truth_field(run, step, plane))


def truth_field(run: Run, step: int, plane: Plane) -> Field:
    return run.answer(step, (plane, "truth"), "field", plane, TRUTH_NODES)
