"""Print the seconds of LibRecommender's second epoch. Runs in an environment of its own.

Usage: python librecommender_epoch.py FOLDER NETWORK EMBEDDING_SIZE BATCH_SIZE
"""

import json
import sys
import time
from pathlib import Path

import pandas as pd
from libreco.algorithms import DIN, WideDeep
from libreco.data import DatasetFeat
from libreco.training import tf_trainer

folder, network, embedding_size, batch_size = Path(sys.argv[1]), sys.argv[2], int(sys.argv[3]), int(sys.argv[4])
columns = json.loads((folder / "columns.json").read_text())
train, info = DatasetFeat.build_trainset(
    pd.read_csv(folder / "train.csv"),
    # It knows user and item features only, so the timestamp goes with the user.
    user_col=[name for name, owner, _ in columns if owner != "item"],
    item_col=[name for name, owner, _ in columns if owner == "item"],
    sparse_col=[name for name, _, kind in columns if kind in ("category", "labels")],
    dense_col=[name for name, _, kind in columns if kind not in ("category", "labels")],
)
kind, own = {
    "wide-deep": (WideDeep, {"lr": {"wide": 0.018, "deep": 1.8e-4}, "reg": 0.009}),
    "din": (DIN, {"lr": 0.0028, "reg": 0.0013, "recent_num": 10}),
}[network]
model = kind(
    "rating",
    info,
    embed_size=embedding_size,
    batch_size=batch_size,
    n_epochs=2,
    hidden_units=(256, 128, 64),
    use_bn=True,
    dropout_rate=0.5,
    tf_sess_config={"intra_op_parallelism_threads": 1, "inter_op_parallelism_threads": 1},
    **own,
)

# Its trainer wraps each epoch's batches in tqdm. Timing that leaves out building the graph and the first epoch.
epochs = []


def timed(batches, **_options):
    started = time.perf_counter()
    yield from batches
    epochs.append(time.perf_counter() - started)


tf_trainer.tqdm = timed
model.fit(train, neg_sampling=False, verbose=0)
print(epochs[-1])
