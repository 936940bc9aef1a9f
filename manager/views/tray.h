// The icon in the system tray, with snoozing and the modes.
#pragma once

#include <QSystemTrayIcon>

#include "views/pages/commands.h"

namespace divvy::manager {

QSystemTrayIcon* tray_icon(const Session& session, const Commands& commands, QWidget* window);

}  // namespace divvy::manager
