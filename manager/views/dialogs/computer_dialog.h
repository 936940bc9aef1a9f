// Choosing the computer to control.
#pragma once

#include <QWidget>

#include "connection/session.h"

namespace divvy::manager {

// A computer is remembered at once, and its password only if the user says so.
void ask_for_computer(Session& session, QSettings& settings, QWidget* parent);

}  // namespace divvy::manager
