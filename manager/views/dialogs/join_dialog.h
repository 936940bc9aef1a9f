// Adding a project, or joining an account manager: first the site, then the account.
#pragma once

#include "views/widgets/page.h"

namespace divvy::manager {

enum class SiteKind { project, account_manager };

void ask_to_join(const Desk& desk, QWidget* parent, SiteKind kind);

}  // namespace divvy::manager
