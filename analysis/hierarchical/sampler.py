"""One chain of nutpie's NUTS that can be asked for more draws. Only this module knows nutpie."""

import ctypes
import threading
from contextlib import suppress
from types import SimpleNamespace

import numpy as np
import nutpie
from numpy.typing import NDArray
from nutpie.compile_pymc import CompiledPyMCModel

from trialtree.analysis.errors import InputError
from trialtree.analysis.hierarchical.callback import Density, Pointer
from trialtree.analysis.mpt.algebra import Floats

Position = NDArray[np.float32]
MOST_POSITIONS = 500
"""Whole positions are thinned to this many a chain, so a finished fit stays small."""
_DOUBLES = ctypes.POINTER(ctypes.c_double)
_AFTER_DRAW = ctypes.CFUNCTYPE(
    ctypes.c_int64, ctypes.c_uint64, ctypes.c_uint64, _DOUBLES, _DOUBLES, ctypes.c_void_p
)


class Chain:
    """Runs in a thread of its own, and waits whenever it has the draws asked for.

    So what it holds depends on the seed and the request alone, and never on timing.
    """

    def __init__(
        self,
        log_density: Density,
        start: Floats,
        *,
        group_size: int,
        seed: int,
        warmup: int,
        most_draws: int,
        target_accept: float,
        max_depth: int,
    ) -> None:
        self.group_draws: list[Floats] = []
        """The first `group_size` coordinates of every draw after the warm-up."""
        self.positions: list[Position] = []
        """Every coordinate of each `stride`-th draw."""
        self.stride = 1
        self.steps_done = 0
        self.diverging = np.zeros(0, dtype=bool)
        self._group_size, self._warmup = group_size, warmup
        self._wanted = 0
        self._waiting_with = -1
        self._stopped = False
        self._changed = threading.Condition()
        if not np.isfinite(log_density(start)[0]):
            raise InputError("The model gives these data no probability, whatever its parameters.")
        # The class is nutpie's one way in for C functions. It needs nothing of PyMC.
        hook = _AFTER_DRAW(self._record)
        model = CompiledPyMCModel(
            dims={},
            compiled_logp_func=log_density.function,
            compiled_expand_func=SimpleNamespace(address=ctypes.cast(hook, ctypes.c_void_p).value),
            initial_point_func=lambda seed: start,
            shared_data={},
            shared_var_keys={},
            user_data=log_density.data,
            n_expanded=1,
            shape_info=(["unused"], None, [(1,)]),
            # nutpie only keeps these two alive, for as long as it may call them.
            logp_func=log_density,
            expand_func=hook,
            _n_dim=len(start),
            _shapes={"unused": (1,)},
            _coords={},
        )
        self._sampler = nutpie.sample(
            model,
            chains=1,
            cores=1,
            tune=warmup,
            draws=most_draws + 1,  # never reached: the chain waits before its last draw
            seed=seed,
            target_accept=target_accept,
            maxdepth=max_depth,
            blocking=False,
            progress_bar=False,
            return_raw_trace=True,
        )

    def request(self, draws: int) -> None:
        with self._changed:
            self._wanted = draws
            self._changed.notify_all()

    def wait(self, seconds: float) -> bool:
        """Whether the draws asked for are there. Raises what the sampler raised."""
        with self._changed:
            if self._changed.wait_for(lambda: self._waiting_with >= self._wanted, seconds):
                return True
        with suppress(TimeoutError):
            self._sampler.wait(timeout=0.001)
        return False

    def stop(self) -> None:
        """End the thread, and note which of the draws kept diverged."""
        with self._changed:
            self._stopped = True
            self._changed.notify_all()
        if not self.group_draws:
            self._sampler.cancel()
            return
        _, (statistics,) = self._sampler.abort().get_arrow_trace()
        diverging = statistics.column("diverging").to_numpy()
        self.diverging = diverging[self._warmup : self.steps_done]

    def _record(self, size: int, _: int, position: Pointer, *unused: Pointer) -> int:
        with self._changed:
            # nutpie stores a draw's statistics after this call returns. So the chain counts as
            # done only when it comes back with one draw more than was asked for.
            while len(self.group_draws) >= self._wanted and not self._stopped:
                self._waiting_with = len(self.group_draws)
                self._changed.notify_all()
                self._changed.wait()
            if not self._stopped:
                self.steps_done += 1
                if self.steps_done > self._warmup:
                    self._keep(np.ctypeslib.as_array(position, (size,)))
        return 0

    def _keep(self, position: Floats) -> None:
        if len(self.group_draws) % self.stride == 0:
            self.positions.append(position.astype(np.float32))
            if len(self.positions) > MOST_POSITIONS:
                self.positions = self.positions[::2]
                self.stride *= 2
        self.group_draws.append(position[: self._group_size].copy())
