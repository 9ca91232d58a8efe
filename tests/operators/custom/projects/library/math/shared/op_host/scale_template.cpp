// Nothing names anything of this file.
#include "tiling_templates.h"

REGISTER_TILING_TEMPLATE("Scale", 1);
