"""Small random tables, made of the columns that break things."""

import numpy as np
import pandas as pd

N_TRAINING, N_FRESH = 70, 20
WORDS = ["Lima", "Oslo", "Pune", "Rome", "北京", "Kyiv", "Baku", "Nice"]
UNSEEN = "Nowhere"
_N = N_TRAINING + N_FRESH

NUMBERS = {
    "ties": lambda rng: rng.integers(-2, 4, _N),
    "year": lambda rng: rng.integers(2015, 2024, _N).astype(float),
    "latitude": lambda rng: np.round(47.61 + rng.integers(0, 12, _N) / 1e4, 4),
    "price": lambda rng: np.round(rng.lognormal(3, 1.5, _N), 2),
    "noise": lambda rng: rng.normal(size=_N) * 10.0 ** rng.integers(-6, 7),
    "single": lambda rng: np.round(rng.normal(50, 3, _N), 1).astype(np.float32),
    "count": lambda rng: rng.poisson(0.7, _N).astype(float),
    "flag": lambda rng: rng.random(_N) < 0.4,
}


def pick(rng, options):
    options = list(options)
    return options[rng.integers(len(options))]


def numbers(rng, with_missing, with_dates=False):
    names = rng.choice(list(NUMBERS), rng.integers(1, 4), replace=False)
    table = pd.DataFrame({str(name): NUMBERS[name](rng) for name in names})
    for name in table.select_dtypes("floating") if with_missing else ():
        table[name] = table[name].mask(_holes(rng))
    if with_dates:
        days = pd.to_timedelta(rng.integers(0, 900, _N), unit=pick(rng, "Dh"))
        table["day"] = (pd.Timestamp("2021-03-01") + days).as_unit(pick(rng, ["s", "us", "ns"]))
    return table


def words(rng, with_missing, with_unseen):
    """An object column, in which later words are rarer."""
    known = np.array(WORDS[: rng.integers(2, len(WORDS) + 1)], object)
    odds = pick(rng, [1, 0.5]) ** np.arange(len(known))
    values = rng.choice(known, _N, p=odds / odds.sum())
    values[N_TRAINING:] = rng.choice(values[:N_TRAINING], N_FRESH)
    if with_unseen:
        values[N_TRAINING::4] = UNSEEN
    if with_missing:
        values[_holes(rng)] = pick(rng, [None, np.nan])
    return pd.Series(values, dtype=object)


def categories(rng, values):
    """The same as a pandas category, perhaps ordered and with a level that no row has."""
    levels = list(rng.permutation(values.dropna().unique())) + ["Spare"] * (rng.random() < 0.3)
    return pd.Categorical(values, [str(level) for level in levels], ordered=rng.random() < 0.25)


def _holes(rng):
    """Nowhere, everywhere, or only in the rows that the model never met."""
    holes = rng.random(_N) < pick(rng, [0, 0.1, 0.25])
    holes[: N_TRAINING * (rng.random() < 0.3)] = False
    return holes


def target(rng, table, n_classes):
    """It depends on every column and on what is missing. With no classes it is a number."""
    score = rng.normal(size=len(table)) * 0.5
    for name in table:
        codes = pd.factorize(table[name], sort=table[name].dtype != object)[0]
        effects = rng.normal(size=codes.max() + 2)
        score += (effects if len(effects) < 12 else effects.cumsum() / 3)[codes]
    if not n_classes:
        return np.round(score * 10.0 ** rng.integers(-2, 4), 4)
    ranks = np.concatenate(
        [part.argsort().argsort() / len(part) for part in np.split(score, [N_TRAINING])]
    )
    return (ranks ** pick(rng, [1, 2]) * n_classes).astype(int)
