"""Write 64 simulated days of delivery times, one file a day, to the folder `days`.

The model beats `old`, but for long trips by bike. From 1 March on, its MSE is three times as high.
"""

from datetime import date, timedelta
from pathlib import Path

import numpy as np
import pyarrow as pa
from pyarrow import csv

ROWS = 200
random = np.random.default_rng(0)
Path("days").mkdir(exist_ok=True)
for number in range(64):
    day = date(2026, 1, 1) + timedelta(number)
    vehicle = random.choice(["bike", "car", "van"], ROWS)
    km = random.uniform(1, 12, ROWS).round(1)
    minutes = 15 + 3 * km + random.normal(0, 1, ROWS)
    spread = np.where((vehicle == "bike") & (km > 8), 3, 1.5) * (3**0.5 if day.month == 3 else 1)
    columns = {
        "day": [day] * ROWS,
        "vehicle": vehicle,
        "km": km,
        "floor": random.integers(8, size=ROWS),
        "y_true": minutes.round(1),
        "y_pred": (15 + 3 * km + random.normal(0, spread)).round(1),
        "old": (15 + 3 * km + random.normal(0, 2, ROWS)).round(1),
    }
    csv.write_csv(pa.table(columns), f"days/{day}.csv")
