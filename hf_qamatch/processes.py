"""The processes that a launcher has started, joined into one group."""

import gc
import os
from datetime import timedelta

import numpy as np
import torch
from accelerate import PartialState
from accelerate.utils import reduce
from numpy.typing import NDArray

from .models.errors import InputError

# How launchers tell a process that it has siblings.
SIZE_VARIABLES = ("WORLD_SIZE", "OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS")
PATIENCE = timedelta(days=2)  # The others wait while the first process trains a teacher.


def processes() -> PartialState:
    # Unless it is told that there is only a CPU, Accelerate leaves CPU processes unconnected.
    state = PartialState(cpu=not torch.accelerator.is_available(), timeout=PATIENCE)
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


def summed(values: NDArray[np.float32]) -> NDArray[np.float32]:
    """The sum of every process's array."""
    return reduce(torch.from_numpy(values).to(processes().device), "sum").cpu().numpy()
