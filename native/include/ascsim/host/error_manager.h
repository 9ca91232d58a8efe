// How CANN 7 and 8 report errors to the caller. Here they go to the log.
#pragma once

#include <mutex>
#include <set>

#include "base/err_msg.h"

#define REPORT_INNER_ERROR REPORT_INNER_ERR_MSG
#define REPORT_CALL_ERROR REPORT_INNER_ERR_MSG
#define REPORT_INPUT_ERROR(...) ::ascsim::reportPredefined<std::string>(__VA_ARGS__)
#define REPORT_ENV_ERROR REPORT_INPUT_ERROR

class ErrorManager {
public:
    static ErrorManager& GetInstance() {
        static ErrorManager instance;
        return instance;
    }

    ASCSIM_INLINE void ATCReportErrMessage(const std::string code, const std::vector<std::string>& key = {},
                                           const std::vector<std::string>& value = {}) {
        ascsim::reportPredefined(code, key, value);
    }

    ASCSIM_INLINE int32_t ReportErrMessage(const std::string code, const std::map<std::string, std::string>& details) {
        std::vector<std::string> keys, values;
        for (const auto& detail : details) keys.push_back(detail.first), values.push_back(detail.second);
        return ascsim::reportPredefined(code, keys, values);
    }

    ASCSIM_INLINE int32_t ReportInterErrMessage(const std::string code, const std::string& message) {
        ascsim_operator_log(DLOG_ERROR, code.c_str(), "%s", message.c_str());
        return 0;
    }
};
