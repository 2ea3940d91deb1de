"""Reads each clip once: worker processes gather its evidence while the labellers rate batches."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import torch
from threadpoolctl import threadpool_limits
from torch import Tensor
from torch.utils.data import DataLoader, Dataset
from tqdm import tqdm

from voxgauge.errors import UsageError
from voxgauge.training.labels.evidence import Evidence, aligned
from voxgauge.training.labels.opinions import OpinionFile, Opinions, as_heard
from voxgauge.training.simulator.chain import FRAMES_PER_S, Signal
from voxgauge.training.simulator.corpus import Clip

_CPU_BATCH, _ACCELERATOR_BATCH = 1, 64
_FULL_SCALE = 32768

_Batch = tuple[list[tuple[int, Evidence]], list[int], Tensor | None]
"""Evidence by the clip's index; the indices of the clips to be rated; and their 16-bit audio."""


def study(clip: Clip, is_to_be_rated: bool) -> tuple[Evidence, Signal | None] | None:
    """A clip's evidence, and its audio for the labellers. None if no speech is left in it."""
    signal, reference, marks = clip.signal(), clip.reference(), clip.frames()
    if not marks["speech"].any():
        return None
    if marks["suppressed"].any():
        # Silence suppression is no fault, so nothing that judges the clip is allowed to hear it.
        suppressed = marks["suppressed"].repeat(clip.rate_hz // FRAMES_PER_S)
        signal = np.where(suppressed, aligned(reference, clip.rate_hz, marks), signal)
    evidence = Evidence.gather(signal, reference, marks, clip.entry)
    return evidence, as_heard(signal, clip.rate_hz, marks["speech"]) if is_to_be_rated else None


class _Batches(Dataset[_Batch]):
    def __init__(self, clips: Sequence[Clip], unrated: Sequence[bool], size: int) -> None:
        self._clips, self._unrated, self._size = clips, unrated, size

    def __len__(self) -> int:
        return -(-len(self._clips) // self._size)

    def __getitem__(self, number: int) -> _Batch:
        indices = range(len(self._clips))[number * self._size : (number + 1) * self._size]
        found = {i: f for i in indices if (f := study(self._clips[i], self._unrated[i]))}
        audio = {i: signal for i, (_, signal) in found.items() if signal is not None}
        pcm = None
        if audio:
            scaled = torch.from_numpy(np.stack(list(audio.values()))) * _FULL_SCALE
            pcm = scaled.round_().clamp_(-_FULL_SCALE, _FULL_SCALE - 1).to(torch.int16)
        return [(i, evidence) for i, (evidence, _) in found.items()], list(audio), pcm


def _use_one_thread(_worker: int) -> None:
    threadpool_limits(1)


def _unchanged(batch: _Batch) -> _Batch:
    return batch


def label_clips(
    clips: Sequence[Clip], labels_path: Path, jobs: int, device: str
) -> Iterator[tuple[Clip, Evidence, Opinions]]:
    """Clips that the label file lacks are rated on `device`, and added to it."""
    if old := next((clip for clip in clips if "measured" not in clip.entry), None):
        raise UsageError(
            f"an older simulator made {old.folder}; simulate it anew, in another folder"
        )
    opinions, keys = OpinionFile(labels_path), [clip.key for clip in clips]
    size = _CPU_BATCH if torch.device(device).type == "cpu" else _ACCELERATOR_BATCH
    loader = DataLoader(
        _Batches(clips, [key not in opinions.known for key in keys], size),
        batch_size=None,
        num_workers=jobs if jobs > 1 else 0,
        collate_fn=_unchanged,  # type: ignore[arg-type]
        worker_init_fn=_use_one_thread,
    )
    with tqdm(desc="labelling", total=len(clips), unit="clip", disable=None) as progress:
        for found, unrated, pcm in loader:
            if unrated:
                opinions.ask([keys[i] for i in unrated], pcm.to(device).float() / _FULL_SCALE)
            yield from ((clips[i], evidence, opinions.known[keys[i]]) for i, evidence in found)
            progress.update(len(found))
