"""What the browser may ask for."""

from typing import Annotated, Literal

from pydantic import BaseModel, Field, TypeAdapter

from lab.project.project import Speed

Share = Annotated[float, Field(ge=0, le=1)]


class Plain(BaseModel):
    do: Literal["ack", "train", "pause", "step", "reset", "keep", "pin", "unpin", "draw-pin"]


class SetSpeed(BaseModel):
    do: Literal["speed"]
    speed: Speed


class View(BaseModel):
    do: Literal["view"]
    step: int


class Dial(BaseModel):
    do: Literal["dial"]
    name: str
    value: int | float | str
    settled: bool


class Probe(BaseModel):
    """A spot on the map, as shares of its width and height from the bottom left."""

    do: Literal["probe"]
    at: tuple[Share, Share] | None


class Draw(BaseModel):
    """Points of a class, or the eraser's path."""

    do: Literal["draw"]
    at: list[tuple[Share, Share]]
    label: Annotated[int, Field(ge=0)] | None
    settled: bool


class Move(BaseModel):
    """A drag of the drawn point that was nearest to `start`."""

    do: Literal["move"]
    start: tuple[Share, Share]
    to: tuple[Share, Share]
    settled: bool


class Resize(BaseModel):
    """More or fewer neurons in a hidden layer, or without a `layer`, more or fewer layers."""

    do: Literal["resize"]
    layer: Annotated[int, Field(ge=0)] | None
    more: bool


Command = Plain | SetSpeed | View | Dial | Probe | Draw | Move | Resize
COMMANDS: TypeAdapter[Command] = TypeAdapter(Annotated[Command, Field(discriminator="do")])
