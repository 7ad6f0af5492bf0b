"""Where classes come from: a column, the brush, or a clustering."""

from dataclasses import dataclass, replace

import polars as pl

from clusterapp import algorithms
from clusterapp.arrays import Indices
from clusterapp.gui.state.document import Document
from clusterapp.gui.state.session import Session
from clusterapp.messages import tr
from clusterapp.project.analyses import CLASSIFICATION
from clusterapp.project.runs import Run
from clusterapp.project.summary import cluster_names, table_labels
from clusterapp.tables.categories import category_columns
from clusterapp.tables.edits import AddColumn, Cells, Edit, SetCells
from clusterapp.tables.numbers import missing_mask
from clusterapp.tables.roles import Role, RoleReason
from clusterapp.tables.table import Table

_NEW_COLUMN = "class"


def voting_run(session: Session) -> Run | None:
    """The k-NN run on show, if it is current or Live is about to replace it."""
    run = session.run
    if run is None or not (session.document.is_classifying and CLASSIFICATION.applies_to(run)):
        return None
    return run if session.catching_up or not session.stale else None


def obvious_class_column(table: Table, features: tuple[str, ...]) -> str | None:
    """The one spare column named like a class, or else the one that holds a few repeated words."""
    used = set(features)
    spare = [c for c in table.columns if c.name not in used and c.missing < table.n_rows]
    fitting = [
        c.name
        for c in spare
        if c.role is Role.CLASS and c.role_reason.reason is not RoleReason.RESULT
    ]
    if len(fitting) != 1:
        texts = fitting or [c.name for c in spare if c.kind == "text"]
        fitting = list(category_columns(table, texts))
    return fitting[0] if len(fitting) == 1 else None


def set_class_column(document: Document, name: str) -> None:
    """`name` is no feature, so the points stay as they are."""
    preparation, prepared = replace(document.preparation, target=name), document.prepared
    document.set_preparation(preparation, prepared and replace(prepared, preparation=preparation))


def give_class(document: Document, rows: Indices, name: str) -> None:
    """An empty `name` takes the class away. Without a class column, a new one is made."""
    if document.preparation.target is None and not name:
        return
    with document.gesture(tr("Give a class") if name else tr("Remove the class")):
        selection = document.selection
        if (target := document.preparation.target) is None:
            document.edit(AddColumn(_NEW_COLUMN), "")
            set_class_column(document, target := document.table.names[-1])
        held = document.table.cells.get_column(target).gather(rows).fill_null("")
        if len(rows := rows[(held != name).to_numpy()]):
            # `SetTexts` would read the same name once for every row.
            cells = Cells.of_texts(document.table.column(target), [name]).repeated(len(rows))
            document.edit(SetCells(rows, {target: cells}), "")
            document.select(selection)


def usable_clustering(session: Session) -> Run | None:
    """The clustering on show. Choosing k-NN makes it stale, but its rows are still these."""
    run, document = session.run, session.document
    if run is None or run.result.model.names or not run.result.n_clusters:
        return None
    still_true = document.is_classifying and run.prepared.table is document.table
    return run if still_true or run is session.current else None


def adopt_clusters(document: Document, run: Run) -> str:
    """Put the clusters' names in a new class column, and turn to k-NN. Returns its name."""
    names = pl.Series(cluster_names(run))
    # A cluster that was named "none" must not leave its rows without a class.
    numbered = pl.Series(cluster_names(replace(run, names={})))
    names = numbered.zip_with(pl.Series(missing_mask(names)), names).append(pl.Series([None]))
    with document.gesture(tr("Use clusters as classes")):
        document.edit(_AddTexts(names.gather(table_labels(run))), "")
        set_class_column(document, target := document.table.names[-1])
        document.set_algorithm(algorithms.CLASSIFYING[0])
    return target


@dataclass(frozen=True, eq=False)
class _AddTexts(Edit):
    """Appends a whole text column at once, which setting a million cells would not."""

    texts: pl.Series

    def apply(self, table: Table) -> tuple[Table, Edit]:
        wider, removal = AddColumn(_NEW_COLUMN).apply(table)
        column = replace(wider.columns[-1], missing=self.texts.null_count())
        cells = table.cells.hstack([self.texts.alias(column.name)])
        return replace(wider, cells=cells, columns=(*table.columns, column)), _Undo(removal, self)


@dataclass(frozen=True, eq=False)
class _Undo(Edit):
    edit: Edit
    redo: Edit

    def apply(self, table: Table) -> tuple[Table, Edit]:
        return self.edit.apply(table)[0], self.redo
