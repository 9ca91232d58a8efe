#include "element_count.h"

uint32_t ElementCount(gert::TilingContext* context) {
    return static_cast<uint32_t>(context->GetInputShape(0)->GetStorageShape().GetShapeSize());
}
