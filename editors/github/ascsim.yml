# Checks this project's kernels at each push, with no device.
# Set the repository's variable ASCSIM_SOURCE to what pip should install: ascsim's git URL, or the URL of its wheel.
name: ascsim
on: [push, pull_request]
permissions:
  contents: read
jobs:
  check:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - name: Install ascsim
        env:
          ASCSIM_SOURCE: ${{ vars.ASCSIM_SOURCE }}
        run: pip install "${ASCSIM_SOURCE:?set this variable of the repository to where ascsim comes from}"
      - name: Check the kernels
        run: |
          ascsim lint .
          if [ -d op_kernel ]; then ascsim test . --reference reference.py; fi
          for file in *.asc; do
            if grep -qsE '\bmain *\(' "$file"; then ascsim run "$file"; fi
          done
