"""Random trees of every source, each with the leaves that its own library gives some rows."""

from dataclasses import dataclass
from functools import partial
from importlib.util import find_spec
from typing import Any

import lightgbm
import numpy as np
import pandas as pd
import xgboost
from scipy import sparse
from sklearn import preprocessing as pre
from sklearn import tree as trees
from sklearn.compose import make_column_transformer
from sklearn.ensemble import GradientBoostingRegressor, RandomForestClassifier
from sklearn.feature_selection import SelectKBest
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline, make_union

from truth import awkward
from truth.awkward import N_TRAINING, pick


@dataclass
class Case:
    source: Any
    table: pd.DataFrame  # the rows as a person sees them
    leaves: np.ndarray
    given: Any = None  # the same rows as the model takes them, if that differs
    index: int = 0
    target: Any = None  # for a tree that predicts it alone
    counted: bool = False  # the tree's own figures are those of the training rows
    weights: Any = None
    route: Any = None  # the library's own way from another such table to its leaves

    def __post_init__(self):
        self.leaves = np.asarray(self.leaves, int)
        self.given = self.table if self.given is None else self.given


def _training(rows):
    return rows[:N_TRAINING]


def _as_given(rng, table, omits_zeros=False):
    """Sometimes a table of numbers becomes an array or a sparse matrix."""
    kind = pick(rng, [None, None, None, np.asarray, sparse.csr_matrix])
    if kind is None or (kind is sparse.csr_matrix and table.isna().any(axis=None)):
        return table, table
    values = table.to_numpy(float)
    seen = pd.DataFrame(values, columns=[f"feature {at}" for at in range(table.shape[1])])
    return seen.mask((seen == 0) & (omits_zeros and kind is sparse.csr_matrix)), kind(values)


def _plain_tree(rng, n_classes):
    settings = {"max_depth": pick(rng, [2, 4, 6]), "random_state": 0}
    if not n_classes:
        return pick(rng, [trees.DecisionTreeRegressor, trees.ExtraTreeRegressor])(**settings)
    return trees.DecisionTreeClassifier(class_weight=pick(rng, [None, "balanced"]), **settings)


def scikit_learn(rng, _folder):
    n_classes, is_dated = pick(rng, [0, 2, 3]), rng.random() < 0.1
    table = awkward.numbers(rng, with_missing=not is_dated, with_dates=is_dated)
    table, given = (table[["day"]],) * 2 if is_dated else _as_given(rng, table.assign(same=0.0))
    y = awkward.target(rng, table, n_classes)
    if rng.random() < 0.25:
        can_boost = not n_classes and not table.isna().any(axis=None)
        kind = GradientBoostingRegressor if can_boost else RandomForestClassifier
        model = kind(n_estimators=2, max_depth=4, random_state=0)
        model.fit(_training(given), _training(y if can_boost else y > np.median(y)))
        leaves = (model.apply(given) if not can_boost else _boosted_leaves(model, given))[:, 1]
        return Case(model, table, leaves, given, index=1)
    model, weights = _plain_tree(rng, n_classes), None
    if n_classes and model.class_weight is None and rng.random() < 0.3:
        weights = rng.uniform(0.5, 3, N_TRAINING)
    model.fit(_training(given), _training(y), sample_weight=weights)
    return Case(model, table, model.apply(given), given, target=y, counted=True, weights=weights)


def _boosted_leaves(model, given):
    return np.column_stack([tree.apply(given) for tree in model.estimators_[:, 0]])


def _with_categories(rng, omits_zeros):
    table = awkward.numbers(rng, with_missing=True)
    if rng.random() < 0.5:
        return _as_given(rng, table, omits_zeros)
    for name in ("city", "home")[: rng.integers(1, 3)]:
        table[name] = awkward.categories(rng, awkward.words(rng, True, False))
    return table, table


def _xgboost(rng):
    return xgboost.XGBRegressor(
        n_estimators=2, max_depth=pick(rng, [2, 4]), enable_categorical=True, n_jobs=1
    )


def _lightgbm(rng):
    return lightgbm.LGBMRegressor(
        n_estimators=2,
        num_leaves=pick(rng, [4, 12]),
        min_child_samples=2,
        min_data_in_bin=1,
        min_data_per_group=2,
        cat_smooth=1,
        zero_as_missing=rng.random() < 0.1,
        verbose=-1,
        n_jobs=1,
    )


def _leaves(model, rows):
    if isinstance(model, lightgbm.LGBMModel):
        return model.predict(rows, pred_leaf=True)[:, -1]
    return np.asarray(model.apply(rows)).reshape(rows.shape[0], -1)[:, -1]


def xgboost_case(rng, _folder):
    (table, given), model = _with_categories(rng, omits_zeros=True), _xgboost(rng)
    if "city" in table:  # XGBoost 3.2 loses names that are not ASCII
        table = given = table.apply(_in_ascii)
    else:
        model.set_params(tree_method=pick(rng, ["hist", "exact"]), enable_categorical=False)
    model.fit(_training(given), _training(awkward.target(rng, table, 0)))
    return Case(model, table, _leaves(model, given), given, index=1)


def _in_ascii(column):
    return column.cat.rename_categories({"北京": "Bern"}) if column.dtype == "category" else column


def lightgbm_case(rng, _folder):
    (table, given), model = _with_categories(rng, omits_zeros=False), _lightgbm(rng)
    model.fit(_training(given), _training(awkward.target(rng, table, 0)))
    last = model.booster_.num_trees() - 1
    route = partial(_leaves, model) if given is table else None
    return Case(model, table, _leaves(model, given), given, index=last, route=route)


def catboost_case(rng, folder):
    import catboost

    table = awkward.numbers(rng, with_missing=True).assign(city=awkward.words(rng, False, True))
    listed = ["city", *(name for name in ("flag", "ties") if name in table and rng.random() < 0.5)]
    y = _training(awkward.target(rng, table, 0))
    pool = catboost.Pool(_training(table), y, cat_features=listed)
    model = catboost.CatBoostRegressor(
        iterations=2,
        depth=3,
        one_hot_max_size=20,
        nan_mode=pick(rng, ["Min", "Max"]),
        grow_policy=pick(rng, ["SymmetricTree", "Depthwise"]),
        thread_count=1,
        verbose=False,
        allow_writing_files=False,
    ).fit(pool)
    model.save_model(str(folder / "model.json"), format="json", pool=pool)
    leaves = model.calc_leaf_indexes(catboost.Pool(table, cat_features=listed), thread_count=1)
    return Case(folder / "model.json", table, leaves[:, 1], index=1)


def _number_steps(rng):
    scalers = [
        pre.StandardScaler(),
        pre.StandardScaler(copy=False),
        pre.MinMaxScaler(),
        pre.MaxAbsScaler(),
        pre.RobustScaler(),
        pre.PowerTransformer(),
        pre.QuantileTransformer(n_quantiles=20),
        pre.FunctionTransformer(np.log1p, feature_names_out="one-to-one"),
        pre.FunctionTransformer(np.sqrt, feature_names_out="one-to-one"),
        pre.FunctionTransformer(),
    ]
    imputer = SimpleImputer(
        strategy=pick(rng, ["mean", "median", "constant"]), add_indicator=rng.random() < 0.3
    )
    binners = [pre.Binarizer(threshold=1), pre.KBinsDiscretizer(4, encode="ordinal")]
    return pick(
        rng,
        [
            [pick(rng, scalers)],
            [imputer, pick(rng, scalers + binners)],
            [pick(rng, scalers), imputer],
            [make_union(pick(rng, scalers[2:]), pre.MaxAbsScaler())],
        ],
    )


def _word_steps(rng):
    encoders = [
        pre.OneHotEncoder(handle_unknown="ignore", sparse_output=rng.random() < 0.5),
        pre.OneHotEncoder(handle_unknown="ignore", drop=pick(rng, ["first", "if_binary"])),
        pre.OneHotEncoder(handle_unknown="infrequent_if_exist", min_frequency=8),
        pre.OrdinalEncoder(handle_unknown="use_encoded_value", unknown_value=-1),
        pre.TargetEncoder(target_type="continuous"),
    ]
    imputers = [[], [SimpleImputer(strategy="constant", fill_value="Blank")]]
    return [*pick(rng, imputers), pick(rng, encoders)]


def pipeline_case(rng, folder):
    table = awkward.numbers(rng, with_missing=True)
    table = table.astype(dict.fromkeys(table.select_dtypes("bool"), float))
    parts = [(make_pipeline(*_number_steps(rng)), list(table))]
    if rng.random() < 0.7:
        table["city"] = awkward.words(rng, True, True)
        parts.append((make_pipeline(*_word_steps(rng)), ["city"]))
    steps = [make_column_transformer(*parts, sparse_threshold=pick(rng, [0, 0.3, 1]))]
    steps += [SelectKBest(lambda rows, _: np.arange(rows.shape[1]) % 3, k=2)] * (rng.random() < 0.1)
    n_classes = pick(rng, [0, 2])
    final = pick(rng, [_plain_tree(rng, n_classes)] * 2 + [_xgboost(rng), _lightgbm(rng)])
    model, y = make_pipeline(*steps, final), awkward.target(rng, table, n_classes)

    def route(rows):
        return _leaves(final, model[:-1].transform(rows.copy()))

    try:
        model.fit(_training(table).copy(), _training(y))
        leaves = route(table)
    except (ValueError, TypeError, RuntimeError):  # these steps do not take this table
        return pipeline_case(rng, folder)
    if hasattr(final, "tree_"):
        return Case(model, table, leaves, target=y, route=route)
    last = final.booster_.num_trees() - 1 if isinstance(final, lightgbm.LGBMModel) else 1
    return Case(model, table, leaves, index=last, route=route)


def hand_made(rng, _folder):
    table = awkward.numbers(rng, with_missing=True).assign(city=awkward.words(rng, True, False))
    leaves, ids = np.zeros(len(table), int), iter(range(10**6))

    def grown(rows, depth):
        own, name = next(ids), pick(rng, table)
        column = table[name][rows]
        if not depth or column.nunique() < 2:
            leaves[rows] = own
            return f"leaf{own}"
        branches = _typed_branches(rng, column.dropna())
        if column.isna().any():
            branches[None] = column.isna()
        return {
            name: {
                key: grown(takes.index[takes], rng.integers(depth))
                for key, takes in branches.items()
            }
        }

    source = grown(table.index, 4)
    return Case(source, table, leaves) if isinstance(source, dict) else hand_made(rng, _folder)


def _typed_branches(rng, column):
    """Each key, with the rows that it takes."""
    values = sorted(column.unique().tolist())
    if column.dtype in (object, bool):
        if column.dtype == object and rng.random() < 0.3:
            return {f"={values[0]}": column == values[0], f"!={values[0]}": column != values[0]}
        return {value: column == value for value in values}
    column = column.astype(str).astype(float)
    low, high = (float(f"{cut:.9g}") for cut in np.sort(rng.choice(column.unique(), 2, False)))
    return pick(
        rng,
        [
            {f"<={low}": column <= low, f">{low}": column > low},
            {f">={high}": column >= high, f"<{high}": column < high},
            {
                f"<={low}": column <= low,
                f"({low}, {high}]": (column > low) & (column <= high),
                f">{high}": column > high,
            },
        ],
    )


KINDS = [hand_made, scikit_learn, xgboost_case, lightgbm_case, pipeline_case, pipeline_case]
KINDS += [catboost_case if find_spec("catboost") else scikit_learn, scikit_learn]


def case_of(seed, folder):
    np.random.seed(seed)  # TargetEncoder shuffles with it
    return KINDS[seed % len(KINDS)](np.random.default_rng(seed), folder)
