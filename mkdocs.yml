site_name: ascsim
site_description: A CPU simulator and checker for Ascend C kernels
site_dir: build/site
hooks: [scripts/mkdocs_hooks.py]

theme:
  name: material
  # The system's fonts, so that nothing is fetched.
  font: false
  features: [navigation.tabs, navigation.sections, navigation.footer, content.code.copy, search.highlight]
  palette:
    - {media: "(prefers-color-scheme: light)", scheme: default}
    - {media: "(prefers-color-scheme: dark)", scheme: slate}

plugins:
  - search:
      # jieba puts a zero-width space between Chinese words.
      separator: '[\s\u200b\u3000\-,:;.()"/、。，：；？！（）“”]+'

markdown_extensions:
  - pymdownx.highlight
  - pymdownx.superfences
  - toc:
      permalink: true
      # The anchors that GitHub makes, Chinese included.
      slugify: !!python/object/apply:pymdownx.slugs.slugify {kwds: {case: lower}}

validation:
  omitted_files: warn
  unrecognized_links: warn
  anchors: warn

nav:
  - Guides:
      - Overview: index.md
      - Start:
          - getting-started.md
          - Tutorial: tutorial.md
          - platforms.md
          - editor.md
          - glossary.md
      - Find faults:
          - diagnostics.md
          - debugger.md
          - testing.md
          - why.md
          - lint.md
      - Projects:
          - projects.md
          - custom-operators.md
          - python.md
          - torch-npu.md
          - three-ways.md
          - ascend-950.md
      - Speed:
          - profiling.md
          - tuning.md
          - msprof.md
          - large-launches.md
      - Other tools:
          - batches.md
          - audit.md
  - 中文指南:
      - 概览: zh/index.md
      - 入门:
          - zh/getting-started.md
          - 教程: zh/tutorial.md
          - zh/platforms.md
          - zh/editor.md
          - zh/glossary.md
      - 查找错误:
          - zh/diagnostics.md
          - zh/debugger.md
          - zh/testing.md
          - zh/why.md
      - 工程:
          - zh/projects.md
          - zh/custom-operators.md
          - zh/python.md
          - zh/torch-npu.md
          - zh/three-ways.md
          - zh/ascend-950.md
      - 性能:
          - zh/profiling.md
          - zh/tuning.md
          - zh/msprof.md
      - 其他工具:
          - zh/audit.md
  - Reference:
      - Commands:
          - commands.md
          - options.md
          - building.md
          - reports.md
      - Checks:
          - rules.md
          - checks.md
          - constraints.md
      - What code may call:
          - api.md
          - cube.md
          - high-level-api.md
          - runtime.md
          - operators.md
          - handwritten-aclnn.md
          - reference.md
          - chips.md
      - How far to trust it:
          - differences.md
          - results.md
          - performance.md
          - timing-model.md
          - costs.md
      - changelog.md
  - Contributing:
      - developing.md
      - architecture.md
      - mechanisms.md
      - translating.md
