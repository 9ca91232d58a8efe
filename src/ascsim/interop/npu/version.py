"""Whether this PyTorch can hold the device."""

import warnings

TESTED = ("2.13",)
_ADVICE = f"`pip install 'torch=={TESTED[-1]}.*'` installs a release that is tested"


def require_torch() -> None:
    """Raises ImportError, or warns of a later version that has all that the device needs."""
    try:
        import torch
    except ModuleNotFoundError as error:
        if error.name != "torch":
            raise
        raise ModuleNotFoundError(f"the npu device needs PyTorch: {_ADVICE}", name="torch") from None
    if ".".join(torch.__version__.split(".")[:2]) not in TESTED:
        needs = hasattr(torch._C, "_acc") and hasattr(torch.UntypedStorage, "_swap_data_ptr_")
        if not needs:
            raise ImportError(f"ascsim's npu device does not work with torch {torch.__version__}; {_ADVICE}")
        warnings.warn(f"ascsim's npu device is untested with torch {torch.__version__}; {_ADVICE}", stacklevel=3)
    if (name := torch._C._get_privateuse1_backend_name()) != "privateuseone":
        raise ImportError(f"PyTorch has room for one added device, and another package has taken it, as {name!r}")
