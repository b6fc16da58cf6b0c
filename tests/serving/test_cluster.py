"""What `parse-folder` asks of Ray. No Ray is started here."""

import pytest

from framesem_allennlp.errors import FramesemError
from framesem_allennlp.serving.cluster import check_device, pool_sizes


def test_a_local_ray_has_a_fixed_pool_that_must_fit():
    assert pool_sizes(None, 100, 8, "CPU", may_grow=False) == {"size": 8}
    assert pool_sizes(4, 3, 8, "CPU", may_grow=False) == {"size": 3}
    for workers, available in [(9, 8), (None, 0)]:
        with pytest.raises(FramesemError, match=f"Ray has {available} GPUs"):
            pool_sizes(workers, 100, available, "GPU", may_grow=False)


@pytest.mark.parametrize(
    ("workers", "available", "first", "most", "waits"),
    [
        (None, 8, 8, 100, False),
        (None, 0, 1, 100, True),
        (50, 8, 50, 50, True),
        (200, 500, 100, 100, False),
    ],
)
def test_a_cluster_is_neither_refused_nor_capped_by_its_present_size(
    workers, available, first, most, waits, caplog
):
    sizes = pool_sizes(workers, 100, available, "GPU", may_grow=True)

    assert sizes == {"min_size": 1, "initial_size": first, "max_size": most}
    assert ("wait until it grows" in caplog.text) == waits


def test_a_gpu_that_no_actor_would_see_is_refused():
    check_device("cuda"), check_device("cuda:0")
    with pytest.raises(FramesemError, match="CUDA_VISIBLE_DEVICES"):
        check_device("cuda:1")
