"""The parameters that several methods share, described once."""

from inspect import cleandoc
from string import Template

_PARAMETERS = {
    "data": """
        data : frame, path or list of paths, optional
            A pandas, polars or pyarrow table, or a file, folder, glob or URL. With it, each
            parameter that has a value for every row names a column, or several in a list.
            Without it, they hold arrays.
    """,
    "y_true": """
        y_true : array of shape (n,), or column name
            The observed values.
    """,
    "y_pred": """
        y_pred : array of shape (n,), or column name
            The predictions.
    """,
    "x": """
        x : array of shape (n,) or (n, features), or column names
            The features. Leave out the column of ones.
    """,
    "y": """
        y : array of shape (n,), or column name
            The target.
    """,
    "f_true": """
        f_true : array of shape (n,), or column name, optional
            The signal without its noise, where that is known, as in a simulation.
    """,
    "sample_weight": """
        sample_weight : array of shape (n,), or column name, optional
            Not negative, and not all zero. A row of weight 0 counts for nothing.
    """,
    "baseline": """
        baseline : array of shape (n,), or column name, optional
            The predictions of the model to beat. With missing="drop", a row that it lacks is
            still scored, and only left out of the comparison.
    """,
    "dependence": """
        cluster : labels of shape (n,), or column name, optional
            Rows with one label, such as a customer's, have related errors.
        time : array of shape (n,), or column name, optional
            A number, date or timestamp for each row, in any order. Rows close in time have
            related errors. With `cluster`, the rows are a panel.
    """,
    "assumptions": """
        lags : int, optional
            Over how many times dependence reaches, such as twice the forecast horizon. Without
            `time`, a row's position is its time.
        independent : bool, default False
            Take the rows as independent, whatever their order or ids suggest.
    """,
    "segments": """
        segments : dict of labels of shape (n,), frame, or column names, optional
            Columns to break the result down by.
        bins : dict, optional
            For a segment column, a count of quantile bands, a list of edges, or "day", "week",
            "month", "quarter" or "year". A column of more than five distinct fractional numbers
            gets five bands, unless it has "none", which keeps codes such as "401.9" as labels.
        cross : list of lists of str, optional
            Each list of segment columns gives one more, with every combination of their labels.
        row_id : labels of shape (n,), or column name, optional
            Names the rows. Without `cluster`, rows with one id are a cluster. By default, the key
            in `on`, if that is one column.
    """,
    "confidence": """
        confidence : float, default 0.95
            The level of all intervals and tests.
    """,
    "worst_rows": """
        worst_rows : int, default 10
            How many of the rows with the largest errors to list.
    """,
    "min_rows": """
        min_rows : int, optional
            Gate: at least this many rows were scored, and compared.
    """,
    "rules": """
        max_mse, max_rmse : float, optional
            Gate: the MSE, or its root, is at most this.
        min_r2 : float, optional
            Gate: R² is at least this.
        require_better : bool, default False
            Gate: the verdict against the baseline is "better".
        max_mse_increase : float, optional
            Gate: the interval of the difference ends at or below this fraction of the baseline's
            MSE. With 0.05, the candidate is shown to be at most 5% worse.
        no_worse_segments : bool, default False
            Gate: no segment is worse than under the baseline.
    """,
    "seed": """
        seed : int, default 0
            Seeds the random draws.
    """,
    "missing": """
        missing : {"refuse", "drop"}, default "refuse"
            What a None, NaN, NA or masked value does: raise an error, or leave its row out.
    """,
    "common": """
        na_values : float or list of float, optional
            Further numbers that mean missing, such as -999. An empty list says that such codes
            are real values.
        names : dict of str, optional
            What to call a field in text and reports, as in {"y_true": "price"}. By default, the
            name of its column or series.
        **reading
            How to read `data`:

            join : dict of name to frame or path
                Further tables. A column that several have is written "name.column".
            on : str or list of str
                The key that pairs their rows.
            format : {"csv", "tsv", "json", "jsonl", "parquet", "arrow"}
                By default, that of the file's extension.
            encoding, delimiter, decimal : str
                Of a text file. By default UTF-8, and the marks that the file shows.
            totals : {"refuse", "drop", "keep"}
                What to do with a CSV file's row of totals. By default, refuse.
            scheduler : str
                The address of a Dask cluster, for the operations that stream.
    """,
}
_TEXTS = {name: cleandoc(text) for name, text in _PARAMETERS.items()}


def filled_in(docstring: str) -> str:
    """With the description of each `$name`."""
    return Template(cleandoc(docstring)).substitute(_TEXTS)
