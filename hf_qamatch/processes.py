"""The processes that a launcher has started, joined into one group."""

import gc
import os
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from pathlib import Path
from typing import TypeVar

import numpy as np
import torch
from accelerate import PartialState
from accelerate.utils import broadcast_object_list, gather_object, reduce
from filelock import FileLock
from numpy.typing import NDArray

from .models.errors import InputError

# How launchers tell a process that it has siblings.
SIZE_VARIABLES = ("WORLD_SIZE", "OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS")
PATIENCE = timedelta(days=2)  # The others wait while the first process asks a teacher.

T = TypeVar("T")
Number = TypeVar("Number", bound=np.number)


def processes(on_cpu: bool = False) -> PartialState:
    """The first call joins the group, and so decides whether it works on CPUs."""
    # Unless it is told that there is only a CPU, Accelerate leaves CPU processes unconnected.
    state = PartialState(cpu=on_cpu or not torch.accelerator.is_available(), timeout=PATIENCE)
    for name in SIZE_VARIABLES:
        if state.num_processes == 1 and int(os.environ.get(name) or 1) > 1:
            raise InputError(
                f"{name} says that there are {os.environ[name]} processes, but they are not "
                "connected, so each would work alone. Use accelerate launch or torchrun."
            )
    return state


def end_processes() -> None:
    """A group that is still alive when Python exits can abort the process."""
    gc.collect()  # It lives on in a finished trainer until that is collected.
    processes().destroy_process_group()


def summed(values: NDArray[Number]) -> NDArray[Number]:
    """The sum of every process's array."""
    return reduce(torch.from_numpy(values).to(processes().device), "sum").cpu().numpy()


def from_first_process(value: T) -> T:
    return broadcast_object_list([value])[0]


def any_process(condition: bool) -> bool:
    return any(gather_object([condition]))


@contextmanager
def in_turn(folder: Path) -> Iterator[None]:
    """The first process, and then the others one at a time: for writing what `folder` lacks.

    The others find the first one's files, unless their machine has storage of its own.
    """
    with processes().main_process_first(), FileLock(folder / "turn.lock"):
        yield
