"""The tuned peers as a polars script, which takes the command's own arguments."""

import sys
from pathlib import Path

import orjson

from benchmarks import tuned

NAMED = ("segments", "models", "factors")


def read_table(path, flags):
    import polars as pl

    columns = {}
    for flag, column in zip(flags[::2], flags[1::2], strict=True):
        columns.setdefault(flag.removeprefix("--").replace("-", "_"), []).append(column)
    fields = {"missing": columns.pop("missing", [None])[0]}
    table = pl.read_csv(path)

    def array(name):
        column = table[name]
        if column.dtype == pl.String:
            column = column.cast(pl.Enum(column.unique())).to_physical()
        return column.to_numpy()

    for field, names in columns.items():
        if field in NAMED:
            fields[field] = {name: array(name) for name in names}
        else:
            fields[field] = array(names[0]) if len(names) == 1 else table[names].to_numpy()
    return fields


def main(operation, *arguments):
    if operation == "merge":
        files = [orjson.loads(Path(path).read_bytes()) for path in arguments]
        fields = {"summaries": [file["summary"] for file in files]}
    else:
        fields = read_table(arguments[0], arguments[1:])
    answer = tuned.run(operation, fields)
    sys.stdout.buffer.write(orjson.dumps(answer, option=orjson.OPT_SERIALIZE_NUMPY))


if __name__ == "__main__":
    main(*sys.argv[1:])
