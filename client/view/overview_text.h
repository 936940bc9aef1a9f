// What `divvycmd top` prints.
#pragma once

#include "view/overview.h"
#include "view/style.h"

namespace divvy {

// Everything, at whatever length it takes.
Strings render_overview(const Overview& overview, const Style& style);

struct OverviewWindow {
    int columns = 0;
    int rows = 0;
    int first_task = 0;
};

struct OverviewPage {
    Strings lines;
    int first_task = 0;  // the nearest to the window's that leaves no room unused
    int task_rows = 0;
};

OverviewPage render_overview_page(const Overview& overview, const OverviewWindow& window,
                                  const Style& style);

}  // namespace divvy
