set(UNITS ascend910b ascend950)
add_all_modules_sources(OPTYPE twice COMPUTE_UNIT ${UNITS} TILING_DIR arch35 arch38 DEPENDENCIES shared absent)
