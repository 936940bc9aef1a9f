// The menus of the run, GPU and network modes, for the menu bar, the status bar and the tray.
#pragma once

#include <QMenu>

#include "connection/session.h"

namespace divvy::manager {

// Its title shows the activity's current status.
QMenu* mode_menu(Session& session, Activity activity, QWidget* parent);

// Stops the activity for an hour, or ends that.
QAction* snooze_action(Session& session, Activity activity, QObject* parent);

}  // namespace divvy::manager
