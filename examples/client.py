"""Calls sqerr through a client generated from openapi.yaml. scripts/check-clients runs it.

The package's own `sqerr.Client` does more. This is for a program that cannot install NumPy.
"""

import sys

from sqerr_client import Client, models
from sqerr_client.api.operations import evaluate, merge, score, summarize

client = Client(sys.argv[1])
rows = {"y_true": [3, 5, 8], "y_pred": [2.5, 5, 10]}
other_rows = {"y_true": [1, 2], "y_pred": [1, 4]}

assert score.sync(client=client, body=models.ScoreRequest(**rows)).sse == 4.25

evaluation = evaluate.sync(client=client, body=models.EvaluateRequest(**rows, max_rmse=1))
assert (evaluation.scores.sse, evaluation.gate.passed) == (4.25, False)

summaries = [
    summarize.sync(client=client, body=models.SummarizeRequest(**shard)).summary
    for shard in (rows, other_rows)
]
merged = merge.sync(client=client, body=models.MergeRequest(summaries=summaries))
assert (merged.n, merged.scores.sse) == (5, 8.25)

# A limit on a change is a fraction or a percentage.
for limit in (0.02, "2%"):
    request = models.EvaluateRequest(
        **rows,
        baseline=[1, 9, 4],
        max_mse_increase=limit,
        max_drift=limit,
        reference=models.EvaluateRequestReferenceType0.from_dict(summaries[1].to_dict()),
        features=models.EvaluateRequestFeaturesType0.from_dict({"age": [30, 41.5, None]}),
    )
    watched = evaluate.sync(client=client, body=request)
    assert [check.limit for check in watched.gate.checks] == [0.02, 0.02]
    assert (watched.drift.reference_mse, watched.findings) == (2, [])

refused = score.sync(client=client, body=models.ScoreRequest(y_true=[1, 2], y_pred=[1, None]))
assert refused.errors[0].pointer == "/y_pred/1"
print("The generated Python client works.")
