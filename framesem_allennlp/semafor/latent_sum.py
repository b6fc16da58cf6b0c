"""Sums a latent variable out of log-linear scores, in time linear in the number of terms."""

import torch


def add_terms(totals: torch.Tensor, terms: torch.Tensor, places: torch.Tensor) -> torch.Tensor:
    """log(exp(totals[i]) + the sum of exp(terms[j]) where places[j] is i), for each i.

    Shapes: totals (outcomes,), terms and places (terms,).
    """
    # The shift keeps exp in range, and cancels in the gradient.
    shift = totals.detach().scatter_reduce(0, places, terms.detach(), "amax")
    sums = (totals - shift).exp().index_add(0, places, (terms - shift[places]).exp())
    return shift + sums.log()
