"""What the page works out once for a table and its split."""

import secrets
from dataclasses import dataclass, field

from lab.data.dataset import Column
from lab.experiment.column_charts import ranked
from lab.experiment.sealed_table import SealedTable, sealed_table, table_columns
from lab.experiment.spec import Spec
from lab.jobs.progress import Progress


@dataclass(frozen=True, eq=False)
class Overview:
    target: Column
    columns: dict[str, Column]  # the others, the most telling first
    table: SealedTable
    version: str = field(default_factory=secrets.token_hex)


def overview_of(spec: Spec, progress: Progress) -> Overview:
    columns = table_columns(spec.dataset)
    target = next(column for column in columns if column.role == "target")
    return Overview(target, {c.name: c for c in ranked(spec, columns, progress)}, sealed_table(spec, columns))
