// Text between Qt and the rest of Divvy, and its translation.
#pragma once

#include <QCoreApplication>
#include <QString>
#include <string>
#include <string_view>

#include "model/base/result.h"

namespace divvy::manager {

// The one context of all of the manager's translatable strings.
struct Tr {
    Q_DECLARE_TR_FUNCTIONS(Divvy)
};

inline QString qt(std::string_view text) {
    return QString::fromUtf8(text.data(), static_cast<qsizetype>(text.size()));
}

inline tl::unexpected<std::string> refusal(const QString& cause) {
    return failure("{}", cause.toStdString());
}

}  // namespace divvy::manager
