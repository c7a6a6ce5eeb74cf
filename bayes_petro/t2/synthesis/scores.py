"""Splits and scores for T2 synthesis."""

import numpy as np

from bayes_petro.errors import InputError
from bayes_petro.evaluation.folds import Fold, outer_folds
from bayes_petro.t2.mixture import r2_by_depth
from bayes_petro.wells.blocks import BLOCKS, depth_blocks, well_names
from bayes_petro.wells.plugs import Samples

BLOCK_LENGTH = 50.0  # m
_RANDOM_SHARE = 0.2
_FEWEST_TO_TRAIN = 20


def block_folds(samples: Samples) -> np.ndarray:
    """(n,) five fold numbers, dealt in turn to 50 m blocks, or if those are too few to ten blocks a well."""
    wells = np.unique(samples.well, return_inverse=True)[1]
    if np.isfinite(samples.depth).all():
        blocks = np.unique(np.c_[wells, samples.depth // BLOCK_LENGTH], axis=0, return_inverse=True)[1]
        sizes = np.bincount(blocks % BLOCKS, minlength=BLOCKS)
        if sizes.min() > 0 and sizes.max() < len(samples) / 2:
            return blocks % BLOCKS
    return depth_blocks(samples, 2 * BLOCKS) % BLOCKS


def inner_folds(train: Samples) -> np.ndarray:
    """(n,) fold numbers for tuning and calibration within training data: wells if there are three or more."""
    wells = np.unique(train.well, return_inverse=True)[1]
    return wells % BLOCKS if wells.max() >= 2 else block_folds(train)


def split_folds(samples: Samples, split: str, seed: int) -> list[Fold]:
    """The folds of "blocks", of "wells", or of "random", which holds out a fifth of the depths once."""
    if split == "random":
        test = np.random.default_rng(seed).permutation(len(samples)) < _RANDOM_SHARE * len(samples)
        return [Fold("random", ~test, test)]
    if split == "blocks":
        labels = block_folds(samples)
        return [Fold(f"fold {label + 1}", labels != label, labels == label) for label in np.unique(labels)]
    if len(well_names(samples)) < 2:
        raise InputError(
            f"--split wells needs NMR in two wells, and only {samples.well[0]} has it. Use blocks."
        )
    folds = outer_folds(samples)
    for fold in folds:
        if fold.train.sum() < _FEWEST_TO_TRAIN:
            raise InputError(
                f"Without well {fold.name}, too few depths are left to train on. Use --split blocks."
            )
    return folds


def nrmse_by_bin(observed: np.ndarray, predicted: np.ndarray) -> np.ndarray:
    """(b,) each bin's RMSE over its range across the depths; NaN for a bin that never changes."""
    extent = np.ptp(observed, axis=0)
    return np.sqrt(np.mean((observed - predicted) ** 2, axis=0)) / np.where(extent > 0, extent, np.nan)


def synthesis_scores(observed: np.ndarray, predicted: np.ndarray) -> dict[str, float]:
    """The median over depths of R2 across bins, and the mean over bins of NRMSE, for (n, b) amplitudes."""
    r2, nrmse = r2_by_depth(observed, predicted), nrmse_by_bin(observed, predicted)
    return {
        "median_r2": float(np.nanmedian(r2)) if np.isfinite(r2).any() else np.nan,
        "nrmse": float(np.nanmean(nrmse)) if np.isfinite(nrmse).any() else np.nan,
    }


def coverage_by_bin(observed: np.ndarray, low: np.ndarray, high: np.ndarray) -> np.ndarray:
    """(b,) the share of depths inside the band; NaN for a bin that never changes, which any band covers."""
    inside = np.mean((low <= observed) & (observed <= high), axis=0)
    return np.where(np.ptp(observed, axis=0) > 0, inside, np.nan)
