"""The best segmentation (Eq. 13) and its segments' marginals, in O(spans x labels)."""

from typing import NamedTuple

import numpy as np
import torch

from framesem_allennlp.kernels.backend import MASKED, as_array, for_chart, is_compiled_for
from framesem_allennlp.kernels.compiler import kernel
from framesem_allennlp.kernels.label_sums import fill_peaks, fill_totals
from framesem_allennlp.kernels.lanes import LANES, add_lanes, at_least, exp, load, splat, store
from framesem_allennlp.kernels.partition import chart_by_end, segment_marginals
from framesem_allennlp.kernels.span_layout import SpanLayout

_NEGLIGIBLE = -30.0  # Far smaller weights would become subnormal numbers, which are slow.


class BestSegments(NamedTuple):
    """Those of each row's best segmentation whose label is not 0, in order."""

    places: np.ndarray
    """(segments, 4): the row, start, end and label of each."""
    probabilities: np.ndarray


def viterbi(scores: torch.Tensor, layout: SpanLayout) -> BestSegments:
    """`scores` has the shape (spans, labels), and is MASKED past each row's own labels."""
    scores = for_chart(scores.detach())
    twin = compiled_viterbi if is_compiled_for(scores) else plain_viterbi
    return twin(scores, layout)


def plain_viterbi(scores: torch.Tensor, layout: SpanLayout) -> BestSegments:
    chart = chart_by_end(scores.amax(dim=-1), layout)
    prefixes = [chart.new_zeros(chart.size(0))]
    last_widths = []
    for ending_here in chart.unbind(dim=1):
        # Shape: (rows, widths that fit), the latest prefix first
        before = torch.stack(prefixes[: -layout.max_width - 1 : -1], dim=1)
        best, choice = (before + ending_here[:, : before.size(1)]).max(dim=1)
        prefixes.append(best)
        last_widths.append(choice + 1)

    chosen = []
    for row, widths in enumerate(torch.stack(last_widths, dim=1).tolist()):
        end = int(layout.lengths[row])
        while end:
            chosen.append((row, end - widths[end - 1], end))
            end -= widths[end - 1]
    chosen.sort()
    spans = np.array([layout.index(*each) for each in chosen])
    labels = scores[spans].argmax(dim=-1).numpy()
    marginals = segment_marginals(scores, layout, spans)[np.arange(len(spans)), labels]
    places = np.column_stack([chosen, labels])
    return BestSegments(places[labels > 0], marginals.numpy()[labels > 0])


def compiled_viterbi(scores: torch.Tensor, layout: SpanLayout) -> BestSegments:
    most = int(layout.lengths.sum())
    places, probabilities = np.empty((most, 4), np.int64), np.empty(most, np.float32)
    arrays = as_array(scores), layout.lengths, layout.blocks, layout.row_offsets
    count = _decode(*arrays, places, probabilities)
    return BestSegments(places[:count][::-1], probabilities[:count][::-1])


@kernel
def _decode(
    all_scores: np.ndarray,
    lengths: np.ndarray,
    blocks: np.ndarray,
    row_offsets: np.ndarray,
    places: np.ndarray,
    probabilities: np.ndarray,
) -> int:
    """Fills in the segments from the last to the first. A row's scores stay in the cache."""
    longest, max_width = lengths.max(), blocks.shape[1]
    peaks = np.empty(longest * max_width, np.float32)
    totals, shares = np.empty_like(peaks), np.empty((longest + 1, max_width), np.float32)
    prefix, boundary = np.zeros(longest + 1), np.zeros(longest + 1)
    last_width, firsts = np.zeros(longest + 1, np.int64), np.empty(max_width, np.int64)
    count = 0
    for row in range(len(lengths) - 1, -1, -1):
        offset, labels = row_offsets[row], all_scores.shape[1]
        while labels > 1 and all_scores[offset, labels - 1] < MASKED / 2:
            labels -= 1
        scores = all_scores[offset : row_offsets[row + 1], :labels]
        fill_peaks(peaks, scores)
        fill_totals(totals, scores, peaks)
        for extent in range(max_width):
            firsts[extent] = blocks[row, extent] - offset - extent - 1
        end = lengths[row]
        _read_rightward(end, firsts, peaks, totals, prefix, shares, last_width)
        _find_boundaries(end, shares, boundary)
        while end:
            start = end - last_width[end]
            span, label = firsts[end - start - 1] + end, 0
            while label < labels - 1 and scores[span, label] < peaks[span]:
                label += 1
            if label:
                places[count, 0], places[count, 1] = row, start
                places[count, 2], places[count, 3] = end, label
                share = np.exp(prefix[start] + peaks[span] - prefix[end])
                probabilities[count] = boundary[end] * share
                count += 1
            end = start
    return count


@kernel
def _read_rightward(
    length: int,
    firsts: np.ndarray,
    peaks: np.ndarray,
    totals: np.ndarray,
    prefix: np.ndarray,
    shares: np.ndarray,
    last_width: np.ndarray,
) -> None:
    """For each end, finds log z (`prefix`), each width's share of z, and the best path's width.

    The span of `1 + extent` tokens that ends at `end` has the index `firsts[extent] + end`.
    """
    # Sums are in float64: a long sentence adds up hundreds of scores.
    best, reached = np.zeros(length + 1), np.empty(len(firsts))
    own_totals = np.zeros((1, len(firsts)), np.float32)
    for end in range(1, length + 1):
        widths, top, best_total, best_extent = min(end, len(firsts)), -np.inf, -np.inf, 0
        for extent in range(widths):
            # Unsigned, so that numba adds no test for a negative index.
            span, start = np.uint64(firsts[extent] + end), np.uint64(end - extent - 1)
            reached[extent], own_totals[0, extent] = prefix[start] + peaks[span], totals[span]
            top = max(top, reached[extent])
            if best[start] + peaks[span] > best_total:
                best_total, best_extent = best[start] + peaks[span], extent
        best[end], last_width[end] = best_total, best_extent + 1
        for extent in range(widths):
            shares[end, extent] = reached[extent] - top
        weights, total = shares[:, :widths], splat(0)
        for k in range(0, widths, LANES):
            weight = exp(at_least(load(weights, end, k), _NEGLIGIBLE)) * load(own_totals, 0, k)
            store(weights, end, k, weight)
            total += weight
        whole = add_lanes(total)
        for k in range(0, widths, LANES):
            store(weights, end, k, load(weights, end, k) / whole)
        prefix[end] = top + np.log(np.float64(whole))


@kernel
def _find_boundaries(length: int, shares: np.ndarray, boundary: np.ndarray) -> None:
    """The probability of a segment boundary at each position, passed from right to left."""
    boundary[:length], boundary[length] = 0.0, 1.0
    for end in range(length, 0, -1):
        chance = boundary[end]
        if chance > np.exp(_NEGLIGIBLE):
            for extent in range(min(end, shares.shape[1])):
                boundary[np.uint64(end - extent - 1)] += chance * shares[end, extent]
