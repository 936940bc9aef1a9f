// One GPU's shares over time: those asked beside those measured.
#pragma once

#include "models/quantities.h"
#include "views/widgets/charts.h"
#include "views/widgets/page.h"

namespace divvy::manager {

class ShareHistory : public Page {
public:
    ShareHistory(const Desk& desk, std::string gpu_id);

private:
    void record();
    void draw();
    void draw_accounts(Seconds step, const LineChart::Frame& frame);

    std::string gpu_id_;
    Trail trail_;
    Time began_ = current_time();
    QComboBox* range_;
    QLabel* key_ = faint(paragraph());
    LineChart* chart_;
    QDeadlineTimer next_fetch_{0};
};

}  // namespace divvy::manager
