"""A small lesson with every kind of question, and reading a take-home file as its scripts do."""

import base64
import gzip
import re

from lab.homework.page import take_home
from lab.jobs.executor import InlineExecutor
from lab.jobs.progress import Progress
from lab.lessons.parser import parse
from tests.live.frames import opened

LESSON = """# Small <b>trees</b>
All kinds of question.

## Grow a forest
```lab
show: train
data: moons
data.points: 120
model: forest
model.trees: 8
```
### Will it beat guessing?
- [ ] No
  > The moons are easy to tell apart.
- [x] Yes

With {steps} trees it gets {validation%}.

## Find a depth
```lab
show: train
data: moons
data.points: 200
model: tree
model.depth: 1
controls: model.depth
claim: validation < CLAIMED
```
### Can you fit the training rows?
```answer
kind: goal
goal: training >= 0.97
```
AFTER the goal.

## Score it
```lab
show: split
data: moons
data.points: 100
```
### How many rows are for the test?
```answer
kind: number
value: VALUE
tolerance: TOLERANCE
```
AFTER the number.

## Choose
<script>alert(1)</script> ![far away](http://127.0.0.1:9/picture.png)
### Which rows stay sealed?
- [FIRST] The training rows
  > REASON one.
- [SECOND] The test rows
  > REASON two.

AFTER the choice.

## Explain
### Why hold rows out?
```answer
kind: written
```
AFTER the writing.
"""
KEY = {"CLAIMED": "0.99", "VALUE": "20", "TOLERANCE": "0", "FIRST": " ", "SECOND": "x", "REASON": "R", "AFTER": "A"}


def small_lesson(name="small.md", **key):
    return parse(name, re.sub("|".join(KEY), lambda match: (KEY | key)[match[0]], LESSON))


def made(lesson):
    return take_home(lesson, InlineExecutor(), Progress())


def recording_in(content):
    """With the pool's values opened."""
    packed = gzip.decompress(base64.b64decode(re.search(rb'data-holds="recording">([^<]*)', content)[1]))
    header, body = opened(packed)
    view = memoryview(body)
    sizes = [(each["offset"], int.from_bytes(view[each["offset"] :][:4], "little")) for each in header["pool"]]
    return header | {"pool": [opened(body[start : start + 4 + size])[0] for start, size in sizes]}
