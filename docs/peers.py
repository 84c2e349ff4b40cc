"""Times the sbridge command beside scikit-learn, PyTorch and pandas, for docs/performance.md.

    python docs/peers.py PATH_TO_SBRIDGE [mixture] [bridge] [small] [csv] [unusual]

The section unusual needs ADBENCH to name a folder of ADBench's .npz files.
sbridge is timed as a whole process that reads its files. The peers are timed on arrays
that are already in memory. A line gives the job, the two times in seconds, each the
best of three runs, and their ratio.
"""

import json
import math
import os
import pickle
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
import torch
from numpy.typing import NDArray
from sklearn import datasets
from sklearn.ensemble import IsolationForest
from sklearn.metrics import roc_auc_score
from sklearn.mixture import GaussianMixture
from sklearn.neighbors import NearestNeighbors

Rows: TypeAlias = NDArray[np.float64]
SEED = 1
RANDOM = np.random.default_rng(SEED)
SCRATCH = tempfile.TemporaryDirectory()
HERE = Path(SCRATCH.name)


def best(job: Callable[[], object], runs: int = 3) -> float:
    seconds = []
    for _ in range(runs):
        start = time.perf_counter()
        job()
        seconds.append(time.perf_counter() - start)
    return min(seconds)


def sbridge(line: str) -> None:
    command = [str(Path(sys.argv[1]).resolve()), *line.split()]
    subprocess.run(command, cwd=HERE, check=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)


def race(job: str, line: str, peer: float) -> None:
    time.sleep(1)  # the peer's threads spin for a while after their work
    ours = best(partial(sbridge, line))
    print(f"| {job} | {ours:.3f} | {peer:.3f} | {peer / ours:.1f} |", flush=True)


def clusters(d: int, k: int, full: bool) -> Callable[[int], Rows]:
    """Returns a sampler of k Gaussians whose means are about six standard deviations apart."""
    means = RANDOM.normal(size=(k, d)) * 4 / math.sqrt(d)
    roots = np.sqrt(RANDOM.uniform(0.3, 1.7, (k, d)))
    turns = [np.linalg.qr(RANDOM.normal(size=(d, d)))[0] if full else None for _ in range(k)]

    def draw(n: int) -> Rows:
        labels = RANDOM.integers(k, size=n)
        rows: Rows = RANDOM.normal(size=(n, d)) * roots[labels]
        for label, turn in enumerate(turns):
            if turn is not None:
                rows[labels == label] @= turn
        rows += means[labels]
        return rows

    return draw


def mixture() -> None:
    """At a long horizon the model is a Gaussian mixture, as scikit-learn's is."""
    for d, k, cov, n in (3, 10, "full", 100_000), (16, 16, "full", 100_000), (50, 20, "diag", 30_000), (512, 50, "diag", 10_000):
        draw, name, many = clusters(d, k, cov == "full"), f"d = {d}, K = {k}, {cov}", 8_000_000 // d
        rows, fresh = draw(n), draw(many)
        np.save(HERE / "rows.npy", rows)
        np.save(HERE / "fresh.npy", fresh)
        peer = GaussianMixture(k, covariance_type=cov, random_state=SEED)
        race(f"fit {n:,} rows, {name}", f"fit rows.npy -k {k} -cov {cov} -o model.json", best(partial(peer.fit, rows)))
        race("score 8 million values", "score model.json fresh.npy -format npy", best(partial(peer.score_samples, fresh)))
        race("sample 8 million values", f"sample model.json -n {many} -format npy", best(partial(peer.sample, many)))
        sbridge("score model.json fresh.npy -o scores.npy")
        print(f"  nats a row gained on new rows: {np.load(HERE / 'scores.npy')[:, 0].mean() - peer.score(fresh):.3f}")


class LightSB(torch.nn.Module):  # type: ignore[misc, unused-ignore]
    """A diagonal potential over Brownian motion, in float32, written with matrix products."""

    def __init__(self, means: Rows, eps: float) -> None:
        super().__init__()
        self.eps = eps
        self.means = torch.nn.Parameter(torch.tensor(means).float())
        self.scaled_log_weights = torch.nn.Parameter(torch.zeros(len(means)))
        self.log_ratios = torch.nn.Parameter(torch.full(means.shape, math.log(0.1)))

    def parts(self) -> tuple[Any, Any, Any]:
        return self.scaled_log_weights / self.eps, self.means, self.eps * self.log_ratios.exp()

    def start_terms(self, x: Any) -> Any:
        w, r, c = self.parts()
        u = x / self.eps
        return w + u @ r.T + u.square() @ c.T / 2

    def loss(self, x: Any, y: Any) -> Any:
        w, r, c = self.parts()
        at_zero = w - (r * r / c + (2 * math.pi * c).log()).sum(1) / 2
        end_terms = at_zero + y @ (r / c).T - y.square() @ (0.5 / c).T
        return self.start_terms(x).logsumexp(1).mean() - end_terms.logsumexp(1).mean()

    def learn(self, x: Any, y: Any) -> None:
        """The published recipe: 10,000 steps of Adam on batches of 128."""
        adam = torch.optim.Adam(self.parameters(), lr=1e-2)
        for _ in range(10_000):
            adam.zero_grad()
            self.loss(x[torch.randint(len(x), (128,))], y[torch.randint(len(y), (128,))]).backward()
            adam.step()

    def transport(self, rows: Any) -> None:
        _, r, c = self.parts()
        for x in rows.split(4096):
            k = self.start_terms(x).softmax(1).multinomial(1).squeeze(1)
            torch.normal(r[k] + c[k] * x / self.eps, c.sqrt()[k])

    def simulate(self, rows: Any, steps: int) -> None:
        w, r, c = self.parts()
        for x in rows.split(4096):
            for step in range(steps):
                spread = self.eps * (1 - step / steps)
                shrink = 1 / (1 + spread * (1 / c - 1 / self.eps))
                slope, bend = r / c * shrink, (1 / c - 1 / self.eps) * shrink
                level = w + (spread * slope * r / c - r * r / c + (shrink / c).log()).sum(1) / 2
                shares = (level + x @ slope.T - x.square() @ bend.T / 2).softmax(1)
                x = x + self.eps / steps * (shares @ slope - x * (shares @ bend))
                x += math.sqrt(self.eps / steps) * torch.randn_like(x)


def bridge() -> None:
    """Two unpaired tables, against LightSB with as many components."""
    for d, k in (2, 25), (50, 10):
        target = clusters(d, k, False)
        x, y, new_x, new_y = RANDOM.normal(size=(10_000, d)), target(10_000), RANDOM.normal(size=(200_000, d)), target(200_000)
        many = RANDOM.normal(size=(min(2_000_000, 20_000_000 // d), d)).astype(np.float32)
        few = many[: len(many) // 40]
        for name, rows in ("x", x), ("y", y), ("many", many), ("few", few):
            np.save(HERE / f"{name}.npy", rows)
        peer = LightSB(y[:k], 0.1)
        torch.set_num_threads(1)  # quicker than two on such small batches
        seconds = best(partial(peer.learn, torch.tensor(x).float(), torch.tensor(y).float()), runs=1)
        race(f"fit 10,000 rows a side, d = {d}, K = {k}", f"fit y.npy -from x.npy -k {k} -cov diag -scale none -eps 0.1 -o model.json", seconds)
        torch.set_num_threads(2)
        with torch.no_grad():
            race(f"transport {len(many):,} rows", "transport model.json many.npy -format npy", best(partial(peer.transport, torch.tensor(many))))
            seconds = best(partial(peer.simulate, torch.tensor(few), 200))
            race(f"200 Euler steps of {len(few):,} paths", "simulate model.json -from few.npy -steps 200 -keep 1 -format npy", seconds)
            fitted, ours = json.loads((HERE / "model.json").read_text())["mixture"], LightSB(y[:k], 0.1).double()
            ours.scaled_log_weights.copy_(0.1 * torch.tensor(np.array(fitted["log_weights"])))
            ours.means.copy_(torch.tensor(np.array(fitted["means"])))
            ours.log_ratios.copy_(torch.tensor(np.log(np.array(fitted["variances"]) / 0.1)))
            new = torch.tensor(new_x), torch.tensor(new_y)
            print(f"  nats a row gained on new rows: {peer.double().loss(*new) - ours.loss(*new):.3f}")


def small() -> None:
    """A fit that chooses its size, and like its peers takes all columns as real numbers, against
    the best of 24 mixtures picked by their score on the test rows."""
    for name in "iris", "wine", "diabetes", "breast_cancer":
        table, gains = getattr(datasets, f"load_{name}")().data, []
        for _ in range(5):
            train, test = np.split(RANDOM.permutation((table - table.mean(0)) / table.std(0)), [len(table) * 2 // 3])
            np.save(HERE / "train.npy", train)
            np.save(HERE / "test.npy", test)
            sbridge("fit train.npy -plain -o model.json")
            sbridge("score model.json test.npy -o scores.npy")
            peers = (GaussianMixture(k, covariance_type=cov, random_state=SEED) for k in (1, 2, 3, 4, 6, 8, 12, 16) for cov in ("diag", "tied", "full"))
            gains.append(np.load(HERE / "scores.npy")[:, 0].mean() - max(peer.fit(train).score(test) for peer in peers))
        print(f"  {name}, {table.shape[0]} by {table.shape[1]}: median nats a row gained: {np.median(gains):.2f}")


def csv() -> None:
    """sbridge also draws the rows that it writes, and scores those that it reads."""
    np.save(HERE / "rows.npy", RANDOM.normal(size=(1000, 10)))
    sbridge("fit rows.npy -k 1 -cov diag -o model.json")
    sbridge("sample model.json -n 500000 -o rows.csv")
    table = pd.read_csv(HERE / "rows.csv")
    race("read 5 million values", "score model.json rows.csv -format npy", best(partial(pd.read_csv, HERE / "rows.csv")))
    race("write 5 million values", "sample model.json -n 500000 -o out.csv", best(partial(table.to_csv, HERE / "out.csv", index=False)))


def detectors(train: Rows) -> dict[str, tuple[object, Callable[[Rows], Rows]]]:
    """Returns each peer's model, and a function that is larger for more unusual rows."""
    neighbours = NearestNeighbors(n_neighbors=5).fit(train)
    forest = IsolationForest(random_state=SEED).fit(train)
    mixtures = (GaussianMixture(k, covariance_type=cov, random_state=SEED).fit(train) for k in (1, 2, 4, 8, 16) for cov in ("diag", "full"))
    chosen = min(mixtures, key=lambda m: float(m.bic(train)))
    return {
        "five nearest neighbours": (neighbours, lambda rows: neighbours.kneighbors(rows)[0].mean(1)),
        "isolation forest": (forest, lambda rows: -forest.score_samples(rows)),
        "mixture chosen by BIC": (chosen, lambda rows: -chosen.score_samples(rows)),
    }


def unusual() -> None:
    """Each method is fitted to half of the normal rows, and ranks the rest among the anomalies."""
    figures: dict[str, list[tuple[float, float, float]]] = {}
    for path in sorted(Path(os.environ["ADBENCH"]).glob("*.npz")):
        data = np.load(path)
        train, fresh = np.array_split(RANDOM.permutation(data["X"][data["y"] == 0].astype(float)), 2)
        test = np.concatenate([fresh, data["X"][data["y"] == 1]])
        anomalous, many = np.arange(len(test)) >= len(fresh), np.resize(test, (20_000, test.shape[1]))
        for name, rows in ("train", train), ("test", test), ("many", many):
            np.save(HERE / f"{name}.npy", rows)
        sbridge("fit train.npy -o model.json")
        sbridge("score model.json test.npy -o scores.npy")
        found = {"sbridge": (-np.load(HERE / "scores.npy")[:, 2], (HERE / "model.json").stat().st_size, best(partial(sbridge, "score model.json many.npy -format npy"), 1))}
        spread = np.where(train.std(0) > 0, train.std(0), 1)
        for name, (model, rank) in detectors(train / spread).items():
            found[name] = rank(test / spread), len(pickle.dumps(model)), best(partial(rank, many / spread), 1)
        for name, (ranks, size, seconds) in found.items():
            figures.setdefault(name, []).append((roc_auc_score(anomalous, ranks), size / 1e3, seconds / len(many) * 1e6))
    for name, tables in figures.items():
        areas, sizes, times = np.transpose(tables)
        print(f"  {name}: mean AUC {areas.mean():.3f}, median {np.median(sizes):.0f} kB, median {np.median(times):.2f} µs a row")


if __name__ == "__main__":
    print(f"seed {SEED};", ", ".join(f"{name} {version(name)}" for name in ("numpy", "scikit-learn", "torch", "pandas")))
    sys.stdout.flush()
    subprocess.run([Path(sys.argv[1]).resolve(), "version"], check=True)
    torch.manual_seed(SEED)
    for section in mixture, bridge, small, csv, unusual:
        if section.__name__ in sys.argv[2:] or len(sys.argv) == 2 and (section is not unusual or "ADBENCH" in os.environ):
            print(section.__name__)
            section()
