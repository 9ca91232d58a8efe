// Element types and formats as text, and the sizes of types.
#pragma once

#include "graph/ascend_string.h"

namespace ge {

class TypeUtils {
public:
    static std::string DataTypeToSerialString(DataType type) {
        return type == DT_BF16 ? "DT_BFLOAT16" : ascsim::nameOfElement(type);
    }
    static std::string FormatToSerialString(Format format) { return GetFormatName(format); }
    static AscendString DataTypeToAscendString(DataType type) { return DataTypeToSerialString(type).c_str(); }
    static AscendString FormatToAscendString(Format format) { return GetFormatName(format); }

    static DataType SerialStringToDataType(const std::string& text) {
        for (int type = 0; type < DT_MAX; ++type) {
            if (text == DataTypeToSerialString(static_cast<DataType>(type)) || text == ascsim::nameOfElement(type))
                return static_cast<DataType>(type);
        }
        return DT_UNDEFINED;
    }

    static Format SerialStringToFormat(const std::string& text) {
        for (int format = 0; format < FORMAT_END; ++format) {
            if (text == ascsim::nameOfFormat(format)) return static_cast<Format>(format);
        }
        return FORMAT_RESERVED;
    }

    static Format DataFormatToFormat(const std::string& text) { return SerialStringToFormat(text); }
    static DataType AscendStringToDataType(const AscendString& text) {
        return SerialStringToDataType(text.GetString());
    }
    static Format AscendStringToFormat(const AscendString& text) { return SerialStringToFormat(text.GetString()); }

    static bool GetDataTypeLength(DataType type, uint32_t& length) {
        if (GetSizeByDataType(type) <= 0) return false;
        length = static_cast<uint32_t>(GetSizeByDataType(type));
        return true;
    }
};

}  // namespace ge
