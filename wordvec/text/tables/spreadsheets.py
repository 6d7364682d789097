"""Excel's and OpenDocument's spreadsheets, as the CSV files that they would be saved as."""

from collections.abc import Collection
from typing import IO

from wordvec.base import extras
from wordvec.errors import BadValue
from wordvec.io import signatures
from wordvec.text.tables import cells
from wordvec.text.tables.header import find_header
from wordvec.text.tables.table import HEAD_ROWS, Table, listed

Grid = list[list[str]]
MAX_CELLS = 100_000_000  # of the rectangle from A1 to a sheet's last cell


def sheets_of(file: IO[bytes], name: str, kind: str) -> dict[str, Grid]:
    """The visible sheets that hold anything, by name. `kind` is "spreadsheet" or "office"."""
    calamine = extras.require("python_calamine", "tables")
    sheets = {}
    try:
        file.seek(0)
        book = calamine.CalamineWorkbook.from_filelike(file)
        for about in book.sheets_metadata:
            is_shown = about.visible == calamine.SheetVisibleEnum.Visible
            if not is_shown or about.typ != calamine.SheetTypeEnum.WorkSheet:
                continue
            sheet = book.get_sheet_by_name(about.name, load_merged_cells=False)
            if sheet.total_height * sheet.total_width > MAX_CELLS:
                cure = "delete any stray cell far from the table, or save it as CSV"
                raise BadValue(f"{name} spans over {MAX_CELLS:,} cells", cure)
            grid = [list(map(cells.as_text, row)) for row in sheet.to_python(skip_empty_area=False)]
            while grid and not any(grid[-1]):
                grid.pop()
            if grid:
                sheets[about.name] = grid
    except calamine.CalamineError as error:
        if kind == "office":
            raise signatures.refusal(name, kind, "text or a readable spreadsheet") from error
        cure = "if it is damaged or cut short, copy or save it again"
        raise BadValue(f"cannot read the spreadsheet {name} ({error})", cure) from error
    return sheets


def sheet_table(sheets: dict[str, Grid], name: str, names: Collection[str]) -> Table:
    """The only sheet that has the columns `names`."""
    headers = {title: find_header(grid[:HEAD_ROWS], names) for title, grid in sheets.items()}
    fitting = [title for title, header in headers.items() if header.holds(names)]
    # A sheet of notes has one column.
    fitting = [title for title in fitting if len(headers[title].names) > 1] or fitting
    if len(fitting) > 1:
        raise BadValue(
            f"{name} has several sheets that could be the table: {listed(fitting)}",
            "name a column that only one has, save that sheet alone, "
            "or give pandas.read_excel(path, sheet_name=...)",
        )
    if not sheets:
        return Table(name, [], lambda _: iter(()))
    title = next(iter(fitting or sheets))
    return headers[title].table(name, iter(sheets[title][headers[title].rows :]), names)
