"""Meta-d′ against metadpy and JAGS, and on a very large file. Needs the `peers` extra, and `jags` on the PATH."""

import os
import subprocess
import sys
import tempfile
import time
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from harness import measure, print_machine, show
from metadpy.mle import metad as metadpy_fit

from sdtmodels import metad
from sdtmodels.metad.bayes import WARM_UP
from sdtmodels.metad.counts import Floats
from sdtmodels.metad.trials import Reading, read_tables
from workbench.inference import chain_diagnostics

CHAINS, DRAWS = 4, 4_000


def simulated(people: int, trials: int) -> Floats:
    rng = np.random.default_rng(1)
    values = zip(rng.uniform(1, 2, people), rng.normal(0, 0.2, people), rng.lognormal(-0.3, 0.3, people), strict=True)
    chances = [metad.rating_chances(d, c, d * ratio, c + np.linspace(-1.5, 1.5, 7)) for d, c, ratio in values]
    return rng.multinomial(trials // 2, chances).astype(float)


def batch_fits() -> None:
    counts = simulated(20_000, 400)
    metad.fit(counts[0])
    ours, theirs, gaps = [], [], []
    for turn in range(5):
        began = time.perf_counter()
        fits = metad.fit_batch(counts)
        ours.append((time.perf_counter() - began) / len(counts))
        began = time.perf_counter()
        for at in range(4 * turn, 4 * turn + 4):
            with warnings.catch_warnings(action="ignore"):
                peer = metadpy_fit(nR_S1=counts[at, 0], nR_S2=counts[at, 1], nRatings=4)
            gaps.append(abs(peer["meta_d"].item() - fits.meta_d[at]))
        theirs.append((time.perf_counter() - began) / 4)
    ratio = np.median(theirs) / np.median(ours)
    show("metadpy, one fit", f"{np.median(theirs) * 1e3:.0f} ms")
    show("fit_batch, one fit with its intervals", f"{np.median(ours) * 1e6:.1f} µs")
    show("  against metadpy", f"{ratio:,.0f}×", "5,000×", bool(ratio >= 5_000))
    show("  largest difference in meta-d′", f"{max(gaps):.1e}")


def jags(counts: Floats, folder: Path) -> Floats:
    """Draws of μ, as [chain, draw]."""
    fits, ratings = metad.fit_batch(counts), counts.shape[2] // 2
    data = {"people": len(counts), "K": ratings, "d": fits.d_prime, "c": fits.criterion, "counts": counts}
    data["answers"] = counts.reshape(-1, 2, 2, ratings).sum(axis=3)
    with (folder / "data.R").open("w") as out:
        for name, value in data.items():
            cells = f"c({', '.join(map(str, np.ravel(value, order='F')))})"
            shape = ", ".join(map(str, np.shape(value)))
            print(f'"{name}" <-', f"structure({cells}, .Dim = c({shape}))" if np.ndim(value) > 1 else cells, file=out)
    script = [f'model in "{Path(__file__).resolve().with_name("group_model.jags")}"', "data in data.R"]
    script.append(f"compile, nchains({CHAINS})")
    for chain in range(1, CHAINS + 1):
        (folder / f"seed{chain}.R").write_text(f'".RNG.name" <- "base::Mersenne-Twister"\n".RNG.seed" <- {chain}\n')
        script.append(f"parameters in seed{chain}.R, chain({chain})")
    script += ["initialize", f"adapt {WARM_UP}", "monitor mu", f"update {DRAWS}", "coda *", "exit"]
    (folder / "script").write_text("\n".join(script) + "\n")
    subprocess.run(["jags", "script"], cwd=folder, check=True, stdout=subprocess.DEVNULL)
    return np.array([np.loadtxt(folder / f"CODAchain{chain}.txt")[:, 1] for chain in range(1, CHAINS + 1)])


def group_model(counts: Floats, folder: Path) -> None:
    metad.sample(counts, draws=100)
    began = time.perf_counter()
    ours = metad.sample(counts, draws=DRAWS, chains=CHAINS, threads=1).draws["mu_log_m_ratio"]
    our_seconds, began = time.perf_counter() - began, time.perf_counter()
    theirs = jags(counts, folder)
    rates = []
    for name, draws, seconds in (("JAGS", theirs, time.perf_counter() - began), ("Ours", ours, our_seconds)):
        rates.append((effective := chain_diagnostics(draws)["ess"]) / seconds)
        about = f"μ = {draws.mean():.3f} ± {draws.std():.3f}, {effective:,.0f} effective draws"
        show(f"{name}: {about} in {seconds:.1f} s", f"{rates[-1]:,.1f} a second")
    show("  against JAGS", f"{rates[1] / rates[0]:.0f}×", "50×", rates[1] / rates[0] >= 50)


def large_file(folder: Path) -> None:
    counts = simulated(6_000, 418).astype(int)
    person, stimulus, column = (np.repeat(index.ravel(), counts.ravel()) for index in np.indices(counts.shape))
    trials = {"Subj_idx": person, "Stimulus": stimulus, "Response": column // 4, "Confidence": abs(column - 3.5) + 0.5}
    trials["RT_dec"] = np.random.default_rng(1).lognormal(size=len(person)).round(4)
    pd.DataFrame(trials).to_csv(folder / "large.csv", index=False)
    environment = os.environ | {"GIMA_LAB_HOME": str(folder), "DATABASE_URL": "", "REDIS_URL": ""}
    measure("sdt metad", environment)  # compiles the kernel
    done = measure(f"sdt metad {folder / 'large.csv'}", environment)
    show(f"{len(person):,} trials of 6,000 people, whole process", f"{done.wall_seconds:.0f} s")
    show("  peak memory", f"{done.peak_mb:,.0f} MB", "2,000 MB", done.peak_mb < 2_000)


if __name__ == "__main__":
    print_machine()
    study = read_tables(sys.argv[1], Reading(), []).counts if sys.argv[1:] else simulated(20, 400)
    assert study is not None
    with tempfile.TemporaryDirectory() as name:
        large_file(Path(name))  # first, since a child's peak memory starts at its parent's
        batch_fits()
        group_model(study, Path(name))
