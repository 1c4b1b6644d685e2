"""Two groups, in which a tenth of the errors are five times as large."""

import numpy as np
import pandas as pd


def generate(
    n: int, effect: float, rng: np.random.Generator
) -> tuple[pd.DataFrame, dict[str, float]]:
    group = np.repeat([0, 1], n)
    y = rng.normal(effect * group, np.where(rng.random(2 * n) < 0.1, 5, 1))
    return pd.DataFrame({"group": group, "y": y}), {"difference": effect}
