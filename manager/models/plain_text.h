// Keeping a server's text plain, where Qt would take it for markup or the server meant it as such.
#pragma once

#include <QUrl>
#include <optional>
#include <vector>

#include "connection/records.h"

namespace divvy::manager {

QString tool_tip(const QString& text);

// For a menu, tab or button, where "&" would mark a key.
QString caption(const QString& text);

// Absent unless it is an http or https URL.
std::optional<QUrl> web_url(const QString& text);

// The words of a piece of HTML, in runs. A run that was a link to the web has its `url`.
std::vector<Link> runs_in(const QString& html);
QString words_in(const QString& html);

}  // namespace divvy::manager
