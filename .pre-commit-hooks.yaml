- id: ascsim-lint
  name: ascsim lint
  description: Find faults in Ascend C kernels without running them.
  entry: ascsim lint
  language: python
  files: \.(asc|cpp|cc|cxx|cce|h|hpp)$
