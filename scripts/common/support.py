"""What the measuring scripts share: the environment, and the files in results/."""

import json
import os
import shlex
import subprocess
import sys
from pathlib import Path
from typing import Any

ROOT = Path(__file__).absolute().parents[2]
PROGRAMS = ROOT / ".venv" / "bin"


def use_venv() -> None:
    """Starts the script again inside .venv, on one thread unless OMP_NUM_THREADS says otherwise."""
    os.environ.setdefault("OMP_NUM_THREADS", "1")
    if Path(sys.prefix).resolve() != PROGRAMS.parent.resolve():
        if not (PROGRAMS / "python").exists():
            sys.exit("Run scripts/setup first.")
        os.execv(PROGRAMS / "python", [PROGRAMS / "python", *sys.argv])


def write_result(name: str, result: dict[str, Any]) -> None:
    """Writes results/NAME.json, with the command and the commit that produced it."""
    revision = ["git", "-C", str(ROOT), "rev-parse", "--short", "HEAD"]
    script = Path(sys.argv[0]).resolve().relative_to(ROOT.resolve())
    kernels = os.environ.get("FRAMESEM_KERNELS")
    setting = [f"FRAMESEM_KERNELS={kernels}"] if kernels else []
    origin = {
        "command": shlex.join([*setting, str(script), *sys.argv[1:]]),
        "commit": subprocess.run(revision, capture_output=True, text=True).stdout.strip(),
    }
    rounded = json.loads(json.dumps(origin | result), parse_float=lambda x: round(float(x), 5))
    path = Path("results", f"{name}.json")
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(rounded, indent=1) + "\n")
    print(f"Wrote {path}", file=sys.stderr)
