"""A short lesson with one step of each kind, and answers to it."""

from lab.lessons.answers import answer_to, typed_answer
from lab.lessons.parser import parse
from lab.lessons.returned import code_for
from tests.kit import until

TEXT, GUESS, CHOICE, NUMBER, WRITTEN, GOAL = range(1, 7)
_TREE = "show: train\ndata: moons\ndata.points: 300\nmodel: tree\nmodel.depth: 1"
MARKDOWN = f"""# Trees
A short check.

## Read this
A tree asks one question after another.

## Guess first
```lab
{_TREE}
```
### Can one question separate the moons?
- [ ] Yes
- [x] **No**

## Choose
### Which rows does a model learn from?
- [x] Training rows
- [ ] Test rows

## Work it out
### What share of four rows are two rows?
```answer
kind: number
value: 0.5
```

## In your words
### Why do we hold rows out?
```answer
kind: written
```
To see how the model does on new rows.

## Reach it
```lab
{_TREE}
controls: model.depth
```
### Can you reach 90% on the training rows?
```answer
kind: goal
goal: training >= 0.9
```
"""
QUIZ = parse("trees.md", MARKDOWN)


def answer(step, given):
    """An option's place, or typed text."""
    return (answer_to if isinstance(given, int) else typed_answer)(QUIZ.steps[step - 1], given)


def tree_of(depth):
    return {"model": {"model": "tree", "model.depth": str(depth)}, "step": depth}


def homework(name, answers, lesson=QUIZ):
    forms = {int: lambda place: {"option": place}, str: lambda text: {"text": text}, dict: dict}
    return code_for(lesson, name, {step: forms[type(given)](given) for step, given in answers.items()})


def checked(book, learner):
    until(lambda: not any(book.is_checking(learner.id, step) for step in book.steps))
    return book.work(learner.id)
