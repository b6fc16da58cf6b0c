"""What is compiled, for which processor, and when it is compiled again."""

import logging
import os
import subprocess
import sys

import numba
import numpy as np
import pytest

from framesem_allennlp.kernels import compiler
from framesem_allennlp.kernels.lanes import LANES, load, store

CALLEE = """
from framesem_allennlp.kernels.compiler import kernel

@kernel
def callee():
    return {}
"""
CALLER = """
from framesem_allennlp.kernels.compiler import kernel
from example_callee import callee

@kernel
def caller():
    return callee()
"""
ON_A_VNNI_HOST = """
import numba.core.codegen
import numpy as np

numba.core.codegen.get_host_cpu_features = lambda: "+avx512f,+avx512vnni"
from framesem_allennlp.kernels.lanes import HAS_VNNI, LANES, load, store, two_to_the

@numba.njit
def fill(row):
    store(row, 0, 0, two_to_the(load(row, 0, 0)))
    return row

print(HAS_VNNI, LANES, *fill(np.float32([[1, 3]]))[0])
"""


def test_a_kernel_is_compiled_again_only_after_an_edit_and_says_so(tmp_path, monkeypatch, caplog):
    monkeypatch.syspath_prepend(tmp_path)
    caplog.set_level(logging.INFO, compiler.logger.name)
    (tmp_path / "example_caller.py").write_text(CALLER)

    def as_a_new_process(value):
        (tmp_path / "example_callee.py").write_text(CALLEE.format(value))
        compiler._digest_of_modules.cache_clear()
        compiler._report_compiling.cache_clear()
        caplog.clear()
        result = __import__("example_caller").caller()
        del sys.modules["example_caller"], sys.modules["example_callee"]
        return result, caplog.text.count("Compiling the kernels")

    assert [as_a_new_process(value) for value in (1, 1, 20)] == [(1, 1), (1, 0), (20, 1)]


def test_a_kernel_with_nowhere_to_be_cached_still_runs(caplog):
    # numba finds no cache for a function with no file, just as when no folder can be written.
    assert compiler.kernel(eval("lambda x: x + 1"))(2) == 3
    assert "NUMBA_CACHE_DIR" in caplog.text


def test_a_generic_processor_gets_none_of_the_hosts_instructions(root):
    environment = {**os.environ, "NUMBA_CPU_NAME": "generic"}
    environment.pop("NUMBA_CPU_FEATURES", None)

    command = [sys.executable, "-c", ON_A_VNNI_HOST]
    output = subprocess.check_output(command, cwd=root, env=environment, text=True)

    assert output == "False 8 2.0 8.0\n"


@numba.njit
def copy_vector(out, source, column):
    store(out, 0, column, load(source, 0, column))


@pytest.mark.parametrize("inside", [-1, 0, 1, LANES - 1, LANES, LANES + 1])
def test_lanes_past_the_end_of_a_row_are_read_as_zero_and_not_written(inside):
    ones, read, written = (np.full((2, 3 * LANES), value, np.float32) for value in (1, 7, 7))

    copy_vector(read[:, :-1], ones[:, : LANES + inside], LANES)
    copy_vector(written[:, : LANES + inside], ones[:, :-1], LANES)

    copied = np.arange(LANES) < inside
    for result, elsewhere in ((read, 0), (written, 7)):
        assert result[0].tolist() == [7] * LANES + [*np.where(copied, 1, elsewhere)] + [7] * LANES
