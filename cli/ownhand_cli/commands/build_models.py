"""`ownhand build-models`: a corpus to the models that Ownhand bundles."""

import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from ownhand_cli.terminal import new_app, progress, say

MOST_THREADS = 4
"""For training, whose matrices are too small to keep more busy."""

app = new_app()


@app.command()
def build_models(
    corpus: Annotated[Path, Argument(exists=True, file_okay=False, help="UNIPEN .dat files, or a .jsonl a writer.")],
    out: Annotated[Path, Option("--output", "-o", file_okay=False, metavar="FOLDER", help="Where the models go.")],
) -> None:
    """Rebuild the letter models, the readers and the built-in styles. Set OWNHAND_MODELS to the folder to use them."""
    from threadpoolctl import threadpool_limits

    from ownhand.corpus import read_corpus
    from ownhand.perception.classifier import Classifier
    from ownhand.perception.models import CHARACTERS, build_reading_models
    from ownhand.population.families import build_styles, save_styles
    from ownhand.population.writers import survey_writers
    from ownhand.segmentation.model import FILE, LetterModels
    from ownhand.segmentation.training import train_letter_models

    out.mkdir(parents=True, exist_ok=True)
    with _stage("1/5 Reading the corpus") as show:
        samples = read_corpus(corpus, show)
    threads = min(os.cpu_count() or 1, MOST_THREADS)
    with _stage("2/5 Training the letter models") as show, threadpool_limits(threads, "blas"):
        train_letter_models(samples, progress=show).save(out / FILE)
    with _stage("3/5 Training the readers") as show, threadpool_limits(threads, "blas"):
        build_reading_models(samples, out, show)
    with _stage("4/5 Cutting each writer's letters") as show:
        writers = survey_writers(samples, LetterModels.load(out / FILE), show)
    with _stage("5/5 Pooling the built-in styles") as show:
        save_styles(build_styles(writers, Classifier.load(out / CHARACTERS), show), out)
    say(f"Built from {len(samples):,} samples. Set OWNHAND_MODELS={out.resolve()} to use them.")


@contextmanager
def _stage(title: str) -> Iterator[Callable[[float], None]]:
    """A bar on a terminal, and a line at each end for a log."""
    say(title)
    start = time.monotonic()
    with progress(title) as show:
        yield show
    say(f"    took {time.monotonic() - start:.0f} s")
