"""The contents of the module `torch_npu` in the toolkit directory."""
