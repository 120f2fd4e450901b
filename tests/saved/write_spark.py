"""Writes printed/spark*: print-outs of real Spark models, with rows and the models' answers.

It needs PySpark and Java, so the tests read only what it wrote. It also checks the live models.
"""

from pathlib import Path

import numpy as np
from pyspark.ml import classification, regression
from pyspark.ml.feature import VectorAssembler, VectorIndexer
from pyspark.sql import SparkSession

import treeviz

folder = Path(__file__).parent / "printed"
folder.mkdir(exist_ok=True)
settings = SparkSession.builder.master("local[1]").config("spark.ui.enabled", "false")
session = settings.config("spark.driver.host", "127.0.0.1").getOrCreate()
rng = np.random.default_rng(0)
rows = np.column_stack(
    [rng.normal(size=120) * 1e-5, rng.integers(0, 4, 120), rng.normal(size=120) * 1e9]
)
label = (rows[:, 0] > 0) * 1 + (rows[:, 1] % 2 == 0) + (rows[:, 2] > 0) + rng.random(120) > 2
frame = session.createDataFrame(np.column_stack([rows, label]).tolist(), [*"abc", "label"])
frame = VectorAssembler(inputCols=[*"abc"], outputCol="raw").transform(frame)
indexer = VectorIndexer(inputCol="raw", outputCol="features", maxCategories=5)
frame = indexer.fit(frame).transform(frame)

learners = {
    "tree": classification.DecisionTreeClassifier(maxDepth=4),
    "regression": regression.DecisionTreeRegressor(maxDepth=3),
    "forest": regression.RandomForestRegressor(numTrees=3, maxDepth=3, seed=0),
    "boosted": regression.GBTRegressor(maxIter=3, maxDepth=2, seed=0),
    "boosted-classes": classification.GBTClassifier(maxIter=5, maxDepth=2, stepSize=0.8, seed=0),
}
answers = []
for name, learner in learners.items():
    model = learner.fit(frame)
    (folder / f"spark-{name}.txt").write_text(model.toDebugString)
    found = model.transform(frame).collect()
    answers.append([row.prediction for row in found])
    np.testing.assert_allclose(treeviz.load(model).predict(rows), answers[-1], atol=1e-12)
np.testing.assert_allclose(treeviz.load(model).predict_proba(rows), [r.probability for r in found])
header = ",".join([*"abc", *learners])
np.savetxt(
    folder / "spark.csv",
    np.c_[rows, np.transpose(answers)],
    "%.17g",
    ",",
    header=header,
    comments="",
)
